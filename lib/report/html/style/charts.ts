/** The reference lines differ in dash as well as colour, so they can be told apart in grey. */
export const CHART_STYLE = `
.charts {
  display: grid; grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr));
  gap: 1.5rem 2.5rem; margin: 1.5rem 0;
}
figure { margin: 0; min-width: 0; break-inside: avoid }
figure.wide { grid-column: 1 / -1 }
figure svg { overflow: visible }
figure text { font-size: 11.5px; fill: var(--soft); text-anchor: middle }
figure .start { text-anchor: start }
figure .end { text-anchor: end }
.grid { stroke: var(--line) }
line.bar, line.threshold, line.zero { stroke: var(--ink); stroke-width: 1.5 }
line.ceiling { stroke: var(--accent); stroke-width: 2; stroke-dasharray: 5 3 }
line.coin { stroke: var(--second); stroke-width: 2; stroke-dasharray: 2 2 }
.span { stroke: var(--tone); stroke-width: 4; stroke-linecap: round; opacity: .6 }
.dot { fill: var(--tone); stroke: var(--page); stroke-width: 1.5 }
.legend {
  display: flex; flex-wrap: wrap; gap: .2rem 1.1rem; margin-bottom: .6rem; font-size: .82rem; color: var(--soft);
}
.legend svg { width: 12px; height: 14px; margin-right: .25rem; vertical-align: -2px }

.intervals .row {
  display: grid; grid-template: "name figure" "track track" 24px / minmax(0, 1fr) auto; font-size: .88rem;
}
.intervals .legend { justify-content: center; margin: 0 }
.intervals .name { grid-area: name }
.intervals .figure { grid-area: figure; text-align: right; color: var(--soft); font-variant-numeric: tabular-nums }
.intervals .track { grid-area: track; width: calc(100% - 24px); height: 100%; margin: 0 12px }
.intervals span:is(.name, .figure) { padding-top: .45rem }
@media (min-width: 40rem) {
  .intervals { display: grid; grid-template-columns: fit-content(28%) minmax(0, 1fr) auto; column-gap: 1rem }
  .intervals .legend { grid-column: 2 }
  .intervals .row {
    grid-column: 1 / -1; grid-template: minmax(32px, auto) / subgrid; grid-template-areas: "name track figure";
    column-gap: 1rem;
  }
  .intervals .track { contain: size }
  .intervals span:is(.name, .figure) { align-self: center; padding: 0 }
}

.plot { display: block; width: calc(100% - 60px); margin-left: 44px }
.scatter { display: grid; gap: 0 2.5rem; align-items: center }
@media (min-width: 40rem) { .scatter { grid-template-columns: minmax(0, 3fr) minmax(0, 2fr) } }
.scatter .plot { height: clamp(220px, 36vw, 320px); margin-block: 36px 52px }
.curve { fill: none; stroke: var(--ink); stroke-width: 1.5; vector-effect: non-scaling-stroke }
.drop { stroke: var(--tone); stroke-dasharray: 2 3 }
.scatter .number {
  fill: var(--ink); font-size: 12.5px; font-weight: 700; stroke: var(--page); stroke-width: 3; paint-order: stroke;
}
.scatter ol { font-size: .9rem; padding-left: 1.8rem }
.scatter li::marker { color: var(--tone); font-weight: 700 }
.scatter small { display: block }

.histogram .plot { height: 150px; margin-block: 30px 26px }
.histogram .count { font-size: 10px; fill: var(--ink) }
.histogram .upright { writing-mode: vertical-rl; text-anchor: end }
.trusted { --series: color-mix(in srgb, var(--soft) 45%, var(--page)) }
.judge { --series: var(--accent) }
.histogram rect { fill: var(--series) }
.key::before {
  content: ""; display: inline-block; width: .7em; height: .7em; margin-right: .4em; background: var(--series);
}

.matrix { table-layout: fixed; border-collapse: separate; border-spacing: 3px }
.matrix :is(th, td) { padding: .2rem; border: 0; text-align: center; vertical-align: middle }
.matrix th { font-size: .8rem; font-weight: 400; color: var(--soft) }
.matrix a { color: inherit }
.matrix tbody th { text-align: left }
.matrix tbody td {
  height: 3.2rem; border-radius: 4px; font-size: 1.05rem;
  background: color-mix(in srgb, var(--tone) var(--shade), var(--panel));
}`;
