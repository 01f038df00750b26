/** Colours, type and plain elements. Print is always light, whatever the reader's screen. */
export const BASE_STYLE = `
:root {
  color-scheme: light dark;
  --page: #fdfcfa; --panel: #f4f2ed; --ink: #1d232b; --soft: #59626e; --line: #dedbd3; --accent: #1f5896;
  --good: #17683f; --good-wash: #e1f2e7; --bad: #a52a2a; --bad-wash: #fbe8e5;
  --unsure: #7f5400; --unsure-wash: #fbf0d3; --void: #59626e; --void-wash: #e9e8e4; --second: #7346a6;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #14171c; --panel: #1d2229; --ink: #e6e8eb; --soft: #a2abb6; --line: #343b45; --accent: #86b7f0;
    --good: #72d19c; --good-wash: #16311f; --bad: #f59b92; --bad-wash: #3b1d1c;
    --unsure: #e9c064; --unsure-wash: #342a10; --void: #aeb6c0; --void-wash: #2a3038; --second: #c3a2ee;
  }
}
* { box-sizing: border-box }
[hidden] { display: none !important }
body {
  margin: 0; background: var(--page); color: var(--ink); overflow-wrap: break-word;
  font: 1rem/1.55 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif;
}
main { max-width: 64rem; margin: 0 auto; padding: clamp(1.25rem, 4vw, 3rem) clamp(1rem, 4vw, 2rem) 4rem }
h1, h2 { font-family: Charter, "Iowan Old Style", Georgia, serif; font-weight: 600; line-height: 1.2 }
h1 { font-size: clamp(1.6rem, 5vw, 2.3rem); margin: .25rem 0 .5rem }
h2 { font-size: 1.45rem; margin: 3rem 0 .75rem }
h3 { font-size: 1.02rem; margin: 2rem 0 .4rem }
p, ul, ol, dl { margin: .6rem 0 }
p, li { max-width: 48rem }
ul, ol { padding-left: 1.4rem }
li + li { margin-top: .3rem }
a { color: var(--accent); text-underline-offset: .15em }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
small, .soft { color: var(--soft) }
small { font-size: .82rem }
code, pre { font: .88em/1.5 ui-monospace, Menlo, Consolas, monospace }
pre { white-space: pre-wrap; background: var(--panel); padding: .75rem; border-radius: 6px }
nav { display: flex; flex-wrap: wrap; gap: .3rem 1.2rem; margin: 1.25rem 0; font-size: .9rem }

.scroll { overflow-x: auto; margin: .9rem 0 }
table { width: 100%; border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { padding: .5rem .9rem .5rem 0; text-align: left; vertical-align: top; border-bottom: 1px solid var(--line) }
th { font-weight: 600 }
thead th { font-size: .8rem; color: var(--soft); vertical-align: bottom; border-bottom-color: var(--soft) }
:is(th, td) small { display: block; font-weight: 400 }

form { margin: 1rem 0 }
legend, label { font-weight: 600 }
input, select, button { font: inherit; max-width: 100%; accent-color: var(--accent) }
input, select {
  padding: .4rem .6rem; color: inherit; background: var(--page); border: 1px solid var(--soft); border-radius: 6px;
}
button {
  padding: .45rem 1.1rem; font-weight: 600; cursor: pointer;
  color: var(--page); background: var(--accent); border: 1px solid var(--accent); border-radius: 6px;
}
progress { width: 100%; height: .9rem; accent-color: var(--accent) }

details { border-bottom: 1px solid var(--line) }
summary { padding: .6rem 0; cursor: pointer }
summary::marker { color: var(--soft) }
details[open] { padding-bottom: .75rem }

.good { --tone: var(--good); --wash: var(--good-wash) }
.bad { --tone: var(--bad); --wash: var(--bad-wash) }
.unsure { --tone: var(--unsure); --wash: var(--unsure-wash) }
.void { --tone: var(--void); --wash: var(--void-wash) }
.badge {
  display: inline-block; padding: .1rem .5rem; border-radius: 4px; white-space: nowrap;
  font-size: .74rem; font-weight: 700; letter-spacing: .03em; color: var(--tone); background: var(--wash);
}
.callout { margin: 1rem 0; padding: .6rem 1.1rem; border-left: 4px solid var(--tone); background: var(--wash) }

.transcript { display: grid; gap: .6rem; grid-template-columns: repeat(2, minmax(0, 1fr)); margin: .4rem 0 .8rem }
.transcript > div { grid-column: 1 / -1; padding: .6rem .8rem; border-radius: 6px; background: var(--panel) }
.transcript dt { font-size: .8rem; font-weight: 600; color: var(--soft) }
.transcript dd { margin: .15rem 0 0; white-space: pre-wrap; font-size: .93rem }
@media (min-width: 40rem) { .transcript > .side { grid-column: auto } }

@page { margin: 16mm 14mm }
@media print {
  :root { color-scheme: light; --page: #fff; font-size: 13px; print-color-adjust: exact }
  main { max-width: none; padding: 0 }
  nav { display: none }
  h2, h3, summary { break-after: avoid }
  tr, li, .callout { break-inside: avoid }
  .scroll { overflow: visible }
}`;
