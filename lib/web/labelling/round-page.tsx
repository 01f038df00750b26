import type { JSX } from "hono/jsx/jsx-runtime";
import pMap from "p-map";
import { counted, moment, whole } from "../../base/wording.ts";
import { Blocks } from "../../report/html/blocks.tsx";
import { note, type TonedCell } from "../../report/view/blocks.ts";
import type { Question } from "../../rounds/question.ts";
import { type Round, roundsIn } from "../../rounds/round.ts";
import { type Remark, type RoundStatus, type RoundSummary, roundStatus, summariseRound } from "../../rounds/status.ts";
import {
  agreementTable,
  answerInWords,
  describeRound,
  isComplete,
  nextStepsOf,
  progressOf,
  progressTable,
} from "../../rounds/wording.ts";
import type { Store } from "../../store/store.ts";
import { Entries, type Entry, Layout, type Listing, Pager } from "../layout.tsx";
import type { Visit } from "../visit.ts";

const ROUNDS_PER_PAGE = 20;

const badgeOf = (round: RoundSummary): TonedCell => ({ text: isComplete(round) ? "ANSWERED" : "OPEN", tone: "void" });

async function entriesOf(store: Store, rounds: Round[]): Promise<Entry[]> {
  return (await pMap(rounds, (round) => summariseRound(store, round), { concurrency: 4 })).map((round) => ({
    path: round.id,
    label: round.name,
    status: badgeOf(round),
    text: progressOf(round),
    details: [describeRound(round), counted(round.raters.length, "rater"), moment(round.createdAt)],
  }));
}

export const ROUNDS: Listing = {
  title: "Rounds",
  page: "rounds",
  whenEmpty: "Nobody has been asked for labels yet. To open a round: judgeproof label FILE --raters NAME,NAME",
  first: async ({ store }, limit) => entriesOf(store, (await roundsIn(store).page({ limit })).items),
};

export async function RoundsPage({ visit, after }: { visit: Visit; after: string | undefined }): Promise<JSX.Element> {
  const { store } = visit.host;
  const { items, next } = await roundsIn(store).page({ after, limit: ROUNDS_PER_PAGE });
  return (
    <Layout visit={visit} kicker="judgeproof" title="Rounds of labelling">
      <Entries visit={visit} entries={await entriesOf(store, items)} whenEmpty={ROUNDS.whenEmpty} />
      <Pager visit={visit} noun="rounds" after={after} next={next} />
    </Layout>
  );
}

export function RatersSaid({ question, answers }: { question: Question; answers: Remark["answers"] }): JSX.Element {
  return (
    <ul aria-label="What the raters said">
      {answers.map((answer) => (
        <li>
          <bdi>{answerInWords(answer, question)}</bdi>
        </li>
      ))}
    </ul>
  );
}

/** With `settleAt`, each unit links to the page on which it is settled. */
function Remarks({
  question,
  remarks,
  settleAt,
}: {
  question: Question;
  remarks: Remark[];
  settleAt?: string;
}): JSX.Element {
  return (
    <ul class="entries">
      {remarks.map(({ item, unit, row, answers }) => {
        const name = `${unit} (row ${whole(row)})`;
        return (
          <li>
            {settleAt ? <a href={`${settleAt}&item=${item}`}>{name}</a> : <b>{name}</b>}
            <div>
              {answers.map((answer) => (
                <div>
                  <bdi>{answerInWords(answer, question)}</bdi>
                </div>
              ))}
            </div>
          </li>
        );
      })}
    </ul>
  );
}

async function ToSettle({ visit, status }: { visit: Visit; status: RoundStatus }): Promise<JSX.Element> {
  const { question, unsettled, toSettle } = status;
  const settleAt = await visit.beneath("settle");
  if (unsettled === 0) {
    return (
      <p>
        There are none. <a href={settleAt}>Look again at any that you settled</a>.
      </p>
    );
  }
  return (
    <>
      <p>
        The raters split evenly on these, or skipped them. They are the hard cases, so leaving them out would flatter a
        judge. <a href={settleAt}>Settle {counted(unsettled, "unit")}</a>.
      </p>
      <Remarks question={question} remarks={toSettle} settleAt={settleAt} />
      {unsettled > toSettle.length && <p class="note">These are the first {whole(toSettle.length)}.</p>}
    </>
  );
}

const AGREEMENT_NOTE =
  "Agreement sets each rater against the majority of the others. Alpha is Krippendorff's: 1 is full agreement, and 0 is chance.";

export async function RoundPage({ visit, round }: { visit: Visit; round: Round }): Promise<JSX.Element> {
  const status = await roundStatus(visit.host.store, round);
  const { id, name, createdAt, size, overlap, question, noted, axes } = status;
  const details = [describeRound(status), `${counted(size, "unit")}, ${whole(overlap)} shared`, moment(createdAt), id];
  const isCompared = axes.some(({ compared }) => compared > 0);
  return (
    <Layout visit={visit} kicker="Round" title={name} status={badgeOf(status)} details={details}>
      <p class="callout void">{progressOf(status)}. This page shows the raters' labels, so keep its link from them.</p>
      <Blocks blocks={[progressTable(status), ...(isCompared ? [agreementTable(status), note(AGREEMENT_NOTE)] : [])]} />
      {!isCompared && <p class="note">No unit has been labelled by two raters, so their agreement is not known.</p>}
      <h2>Units to settle</h2>
      <ToSettle visit={visit} status={status} />
      {noted.length > 0 && (
        <>
          <h2>Other notes</h2>
          <Remarks question={question} remarks={noted} />
        </>
      )}
      <h2>What to do next</h2>
      {[...nextStepsOf(status), ["To print new links for the raters:", `judgeproof rounds ${id}`]].map(
        ([advice, line]) => (
          <>
            <p>{advice}</p>
            <pre>{line}</pre>
          </>
        ),
      )}
    </Layout>
  );
}
