/** What the pages need beyond the report's styles. */
export const PAGES_STYLE = `
header .badge { margin-right: .4rem }
.entries a { font-weight: 600 }
.entries small, .progress small { display: block }
.callout p { max-width: none }
.callout .lead { font-size: 1.1rem; font-weight: 600 }
.detail { display: inline-block; max-width: 100% }
.detail:not(:last-child)::after { content: " ·" }
code { overflow-wrap: anywhere }
.command {
  display: block; width: fit-content; margin: .3rem 0 .6rem; padding: .3rem .6rem;
  border-radius: 6px; background: var(--panel); user-select: all;
}

.progress { margin: 1rem 0 }
.progress label { display: block }

.flip { margin-top: 1.5rem; border-top: 1px solid var(--line) }
.flip h3 { margin-top: 1rem }
.flip p { margin: .2rem 0 }

.history { margin: 1.75rem 0 }
.history .panels { display: grid; gap: .5rem 2rem; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)) }
.history .panels p { margin: .3rem 0 0 }
.history .plot { width: calc(100% - 68px); height: 190px; margin-block: 30px 50px }
.history .legend { margin: .4rem 0 0 }
.history .legend svg { width: 16px }
.history .legend > span { min-width: 0 }
.history .baseline { stroke: var(--accent); stroke-width: 2 }
.history .threshold { stroke: var(--bad); stroke-width: 1.5; stroke-dasharray: 4 3 }
.history .below { fill: var(--bad-wash); opacity: .6; shape-rendering: crispEdges }
.history .trend { stroke: var(--soft); stroke-width: 1.5 }
.history .version { stroke: var(--soft); stroke-dasharray: 1 3 }
.history text.number { fill: var(--ink); font-weight: 700 }
.history .check { fill: var(--ink); stroke: var(--page) }
.history .measured { fill: var(--accent); stroke: var(--page) }
.history .alarm { fill: var(--bad); stroke: var(--page) }
.history .trial { fill: var(--page); stroke: var(--second); stroke-width: 2 }
.history .invalid { stroke: var(--unsure); stroke-width: 2 }`;
