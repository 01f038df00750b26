import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { z } from "zod";
import { Refusal } from "../../base/refusal.ts";
import { isFinished } from "../../rounds/answers.ts";
import { type Round, roundsIn } from "../../rounds/round.ts";
import { noSuchItem, ownerSheet, raterSheet } from "../../rounds/sheet.ts";
import { namedAnswers } from "../../rounds/status.ts";
import { talliesOf } from "../../rounds/tally.ts";
import { idIn, type PageEnv, queryOf, valid } from "../request.ts";
import { SpotChecksPage, spotCheckView } from "../spot-check.tsx";
import { changeFrom } from "./form.ts";
import { RatersSaid, RoundPage, RoundsPage } from "./round-page.tsx";
import { SheetPage } from "./sheet-page.tsx";
import { nextOpen, type SheetView, UnitForm } from "./unit-form.tsx";

/** Enough for two notes in any script, one of them encoded twice. */
const FORM_BYTES = 32 * 1024;
/** How many units the script is sent at a time. */
const BATCH = 10;

const sheetQuerySchema = z.object({
  item: z.coerce.number().int().optional(),
  /** The script asks. It wants units without the page around them, and a status in place of a redirect. */
  script: z.string().optional(),
  refused: z.string().optional(),
});

/** The labelling page and its form, for whichever sheet a link leads to. */
function sheetRoutes(viewFor: (c: Context<PageEnv>) => Promise<SheetView>): Hono<PageEnv> {
  async function read(c: Context<PageEnv>): Promise<{ view: SheetView } & z.infer<typeof sheetQuerySchema>> {
    const [view, query] = [await viewFor(c), valid(sheetQuerySchema, c.req.query())];
    if (query.item !== undefined && !view.sheet.items.includes(query.item)) throw noSuchItem();
    return { view, ...query };
  }

  return new Hono<PageEnv>()
    .get("/", async (c) => {
      const { view, item, script, refused } = await read(c);
      const answers = await view.sheet.answers();
      const props = { visit: c.var.visit, view, answers };
      const first = item ?? nextOpen(view.sheet, answers);
      if (!script) return c.html(<SheetPage {...props} item={first} wasRefused={refused !== undefined} />);
      const units = [];
      for (let at = first; at !== undefined && units.length < BATCH; at = nextOpen(view.sheet, answers, at)) {
        units.push(<UnitForm {...props} item={at} />);
      }
      return c.html(<div>{units}</div>);
    })
    .post("/", bodyLimit({ maxSize: FORM_BYTES }), async (c) => {
      const { view, item, script } = await read(c);
      if (item === undefined) throw noSuchItem();
      const { sheet } = view;
      const change = changeFrom(new URLSearchParams(await c.req.text()), sheet.question, sheet.orderOf(item));
      const isSaved = await sheet.save(item, change);
      if (script) return c.body(null, isSaved ? 204 : 409);
      if (!isSaved) return c.redirect(c.var.visit.here({ item: String(item), refused: "1" }), 303);
      const next = isFinished(change.answer) ? nextOpen(sheet, await sheet.answers(), item) : item;
      return c.redirect(c.var.visit.here(next === undefined ? {} : { item: String(next) }), 303);
    });
}

const roundIn = (c: Context<PageEnv>): Promise<Round> => roundsIn(c.env.host.store).get(idIn(c, "id"));

async function raterView(c: Context<PageEnv>): Promise<SheetView> {
  const round = await roundIn(c);
  const place = Number(c.req.param("number")) - 1;
  const rater = round.raters[place];
  if (!rater) throw new Refusal("not-found", `Round ${round.id} has no such rater.`);
  // The round's name is that of a file or a spec, which may well name a model.
  return { sheet: raterSheet(c.env.host.store, round, place), title: `Labelling as ${rater.name}` };
}

async function ownerView(c: Context<PageEnv>): Promise<SheetView> {
  const round = await roundIn(c);
  const tallies = await talliesOf(c.env.host.store, round);
  return {
    sheet: ownerSheet(c.env.host.store, round, tallies),
    title: `Settling ${round.name}`,
    beneath(item) {
      const tally = tallies.find((one) => one.item === item);
      return tally && <RatersSaid question={round.question} answers={namedAnswers(round, tally)} />;
    },
  };
}

export const labellingPages = new Hono<PageEnv>()
  .get("/rounds", (c) => c.html(<RoundsPage visit={c.var.visit} after={queryOf(c).after} />))
  .get("/rounds/:id", async (c) => c.html(<RoundPage visit={c.var.visit} round={await roundIn(c)} />))
  .route("/rounds/:id/raters/:number{[1-9][0-9]*}", sheetRoutes(raterView))
  .route("/rounds/:id/settle", sheetRoutes(ownerView))
  .get("/monitors/:name/spot-checks", (c) =>
    c.html(<SpotChecksPage visit={c.var.visit} name={idIn(c, "name")} after={queryOf(c).after} />),
  )
  .route(
    "/monitors/:name/spot-checks/:id",
    sheetRoutes((c) => spotCheckView(c.env.host, idIn(c, "name"), idIn(c, "id"))),
  );
