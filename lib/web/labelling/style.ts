/** A unit fills the screen, and its answers stay in sight at the bottom however long it is. */
export const LABELLING_STYLE = `
main { max-width: 76rem; min-height: 100dvh; display: flex; flex-direction: column; padding-block: 0 }
header {
  position: sticky; top: 0; z-index: 1; padding-top: .6rem; background: var(--page);
  display: flex; flex-wrap: wrap; align-items: baseline; justify-content: space-between; gap: 0 1rem;
}
header h1 { margin: 0; font-size: 1.05rem; min-width: 0 }
header progress { height: .6rem; margin: .3rem 0 }
.rubric summary { padding: .3rem 0 }
.rubric div { max-height: 30vh; overflow-y: auto; white-space: pre-wrap }
.rubric p { max-width: none; margin: .3rem 0 0 }
details.rubric[open] { padding-bottom: .5rem }
.alerts { width: 100% }
.alerts .callout { margin: .5rem 0 0 }
#trouble:empty, body:not([data-offline]) #offline, body:not(.keys) :is(kbd, .hint) { display: none }

form { flex: 1; display: flex; flex-direction: column; margin: 0 }
form h2 { margin: .7rem 0 0; font: 600 .9rem system-ui, sans-serif; color: var(--soft) }
form h2:focus-visible { outline: none }
form .transcript dd { font-size: 1rem }
.answer { position: sticky; bottom: 0; margin-top: auto; padding: .5rem 0 .7rem; background: var(--page); border-top: 1px solid var(--line) }
.axes { max-height: 24vh; overflow-y: auto }
.answer fieldset { display: flex; flex-wrap: wrap; gap: .4rem; min-width: 0; margin: 0 0 .4rem; padding: .2rem 3px .3rem; border: 0 }
.answer legend { padding: 0 3px }
@media (min-width: 52rem) {
  .axes:has(fieldset + fieldset) legend { float: left; width: 50%; align-self: center }
  .axes:has(fieldset + fieldset) .choice { padding-block: .3rem }
  .axes:has(fieldset + fieldset) fieldset { margin: 0; align-items: center }
}
.answer legend small { font-weight: 400 }
.keys fieldset:not(.current) legend { color: var(--soft); font-weight: 400 }
.keys fieldset:not(.current) kbd { visibility: hidden }
.choice {
  position: relative; flex: 1 1 auto; min-width: 2.75rem; padding: .6rem .5rem; text-align: center; cursor: pointer;
  border: 1px solid var(--soft); border-radius: 6px; user-select: none; touch-action: manipulation;
}
.choice input { position: absolute; opacity: 0; pointer-events: none }
.current .choice { border-color: var(--accent); box-shadow: inset 0 0 0 1px var(--accent) }
.choice:has(:checked) { color: var(--page); background: var(--accent); border-color: var(--accent) }
.choice:has(:focus-visible) { outline: 2px solid var(--accent); outline-offset: 1px }
kbd { padding: 0 .35rem; border: 1px solid; border-radius: 4px; font: 600 .78rem ui-monospace, monospace; text-transform: capitalize }
.actions { display: flex; flex-wrap: wrap; align-items: center; gap: .4rem; padding: 0 3px }
.remark { flex: 1 1 6rem; display: flex; align-items: center; gap: .4rem; font-weight: 400 }
.remark input { flex: 1; width: 2rem; min-width: 0 }
.actions :is(button, a) {
  margin: 0; padding: .45rem .7rem; font-weight: 400; text-decoration: none;
  color: var(--ink); background: none; border: 1px solid var(--soft); border-radius: 6px;
}
body:not(.keys) .actions button:not([name]) { color: var(--page); background: var(--accent) }
.finished { padding-bottom: 3rem }
.finished h2 { margin-top: 2rem }
@media (hover: none) { kbd, .hint { display: none } }
@media (forced-colors: active) { .choice:has(:checked) { outline: 3px solid } }
@media (max-height: 30rem), print { header, .answer { position: static } .axes, .rubric div { max-height: none } }
@media print { main { min-height: 0 } kbd, .hint, .actions :is(button, a) { display: none } }`;
