export const REPORT_STYLE = `
.note { color: var(--soft); font-size: .88rem }
.kicker { margin: 0; font-size: .78rem; font-weight: 600; letter-spacing: .09em; text-transform: uppercase }
header .note { margin: 0; max-width: none }
.headline { margin-top: 1.5rem; padding: 1rem 1.2rem; font-size: clamp(1.05rem, 3vw, 1.25rem); font-weight: 600 }
.callout { max-width: none }
ul.callout { padding-left: 2.2rem; font-size: .93rem }
ul.callout li { max-width: none }
footer { margin-top: 3rem }
caption, figcaption { padding-bottom: .4rem; text-align: left; font-size: .93rem; font-weight: 600 }
.scroll:has(caption) { margin: 1.5rem 0 1rem }
.scroll tbody th { min-width: 8rem; max-width: 16rem; font-weight: 500; overflow-wrap: anywhere }
.scroll table:has(caption):not(:has(thead th:nth-child(4))) { max-width: 36rem }
@media screen { .scroll th:first-child { position: sticky; left: 0; background: var(--page) } }
.numeric { text-align: right }
td.numeric { white-space: nowrap }
.numeric + :not(.numeric) { padding-left: .9rem }
.scroll :is(th, td):last-child { padding-right: 0 }
blockquote {
  margin: .35rem 0; padding: .1rem .8rem; border-left: 2px solid var(--line);
  color: var(--soft); font-size: .9rem; white-space: pre-wrap;
}
b { font-weight: 600 }
summary { font-size: .93rem }
details[open] > summary { font-weight: 600 }

.entries { padding: 0; list-style: none; font-size: .93rem }
.entries li { max-width: none; margin: 0; padding: .55rem 0; border-bottom: 1px solid var(--line) }
.entries .badge { margin-right: .6rem }
.entries li > * { min-width: 0 }
details .entries li:last-child { border: 0 }
@media (min-width: 40rem) {
  .entries { display: grid; grid-template-columns: fit-content(30%) minmax(0, 1fr); column-gap: 1.4rem }
  .entries:has(.badge) { grid-template-columns: auto fit-content(25%) minmax(0, 1fr) }
  .entries li { grid-column: 1 / -1; display: grid; grid-template-columns: subgrid; align-items: baseline }
  .entries .badge { margin: 0; text-align: center }
}

.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(8.5rem, 1fr)); gap: .6rem; margin: 1.1rem 0 }
.tiles div { padding: .7rem .9rem; border-radius: 6px; background: var(--panel) }
.tiles dt { font-size: .82rem; font-weight: 600 }
.tiles dd { margin: 0; font-size: 1.6rem; line-height: 1.3 }
.tiles small { display: block; font-size: .78rem }

.answers .tiles { grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)); margin: .6rem 0 }
.answers .tiles div { min-width: 0; background: var(--wash, var(--panel)) }
.answers .tiles dd { font-size: clamp(1.1rem, 3.5vw, 1.45rem); font-weight: 600; color: var(--tone, var(--ink)) }
.answers .tiles small { margin-top: .15rem; font-size: .88rem; font-weight: 400; line-height: 1.4; color: var(--ink) }

.filters { display: grid; grid-template-columns: repeat(auto-fill, minmax(8rem, 1fr)); gap: .6rem; font-size: .88rem }
.filters :is(select, input) { display: block; width: 100%; height: 2.3rem }
.filters :is(.search, div:has(#filter-among)) { grid-column: span 2 }
.filters p {
  grid-column: 1 / -1; display: flex; align-items: center; justify-content: space-between; max-width: none; margin: 0;
}
.filters button, .more { color: var(--accent); background: none }
.more { margin-top: 1rem }
/* The page stays as tall as the window, so it does not jump while a filter is typed. */
@media screen { .filters:not([hidden]) + .unit-list { min-height: 70vh } }
.units .unit { margin-left: 1rem }
.unit:last-child { border: 0 }
.unit summary small { display: block; font-weight: 400; margin-left: 1rem }
.brief { padding: .55rem 0 .55rem 1rem; border-bottom: 1px solid var(--line); font-size: .93rem }
.brief small { display: block }
.unit .scroll { margin-top: 0 }
.unit table:not(.stacks) { max-width: 36rem }
.unit tbody tr:first-child > * { font-weight: 700 }
.unit .numeric { text-align: left }
.reasons { font-size: .9rem }
.reasons dt { margin-top: .7rem; font-weight: 600 }
.reasons dd { margin: .25rem 0; padding-left: .8rem; border-left: 2px solid var(--line); white-space: pre-wrap }

@media screen and (max-width: 48rem) {
  .stacks, .stacks :is(caption, tbody) { display: block }
  .stacks thead { display: none }
  .stacks tr { display: flex; flex-wrap: wrap; gap: .3rem .9rem; padding: .6rem 0; border-top: 1px solid var(--line) }
  .scroll .stacks :is(th, td) { min-width: 5.8rem; padding: 0; border: 0; text-align: left; overflow-wrap: anywhere }
  .scroll .stacks tbody th { flex-basis: 100%; position: static; max-width: none; font-weight: 700 }
  .stacks td { white-space: normal }
  .stacks td::before { content: attr(data-heading); display: block; font-size: .74rem; color: var(--soft) }
  .scroll table:not(.stacks) :is(tbody th, td) { min-width: 5.6rem; white-space: normal; overflow-wrap: anywhere }
  .scroll thead th { overflow-wrap: anywhere }
}

@media print {
  /* A fold that holds a table is printed open. Other closed folds are left out. */
  details:not([open], :has(table)), .unit:not([open]), .units:not([open]), .units > summary { display: none }
  details:has(table)::details-content { content-visibility: visible }
  details:has(> .scroll:only-of-type:nth-child(2)) > summary, .filters, .more { display: none }
  details { border: 0 }
  summary { list-style: none; font-weight: 600 }
  td small { white-space: nowrap }
  table a { color: inherit; text-decoration: none }
  .answers .tiles { grid-template-columns: 1fr 1fr }
  .scroll:has(caption):not(:has(tr:nth-child(13))), .tiles { break-inside: avoid }
  h2 + .note, h2 + p { break-after: avoid; break-inside: avoid }
  h2 { margin-top: 2rem }
  td.numeric { white-space: normal }
  tbody th, td:not(.numeric) { overflow-wrap: anywhere; min-width: 5.6rem }
}`;
