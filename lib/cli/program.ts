import { type Command, InvalidArgumentError, Option } from "commander";
import type { ExitCode } from "./output.ts";

type Handler = (...parameters: never[]) => Promise<ExitCode>;

/** A command's code is loaded when it runs, so that help is quick. It gets its arguments, then its options. */
function lazy<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Handler>>,
  name: Name,
): (this: Command) => Promise<void> {
  return async function () {
    const handler = (await load())[name] as (...parameters: unknown[]) => Promise<ExitCode>;
    process.exitCode = await handler(...this.processedArgs, this.optsWithGlobals());
  };
}

function number(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("It must be a number above 0.");
}

const list = (text: string, earlier: string[] = []): string[] => [...earlier, ...text.split(",")];
const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];
const reuse = (): Option =>
  new Option("--reuse <run>", "take that run's judgments wherever the judge and the texts are the same");
const notify = (): Option =>
  new Option("--notify <channels>", "say when it ends: teams, email, webhook").argParser(list);

export function addRunCommands(program: Command): void {
  const setup = () => import("./commands/setup.ts");
  const runs = () => import("./commands/runs.ts");
  program.commandsGroup("Qualify judges:");
  program
    .command("demo")
    .description("run the example against simulated judges, with no key or network")
    .action(lazy(() => import("./commands/demo.ts"), "demo"));
  program
    .command("init <dataset>")
    .description("write a starter spec for a dataset")
    .option("--deployment <names>", "the judges' deployments", list)
    .option("--scale <min..max>", "the labels are scores on this scale, such as 1..5")
    .option("--out <file>", "where to write it", "judgeproof.yaml")
    .action(lazy(setup, "init"));
  program
    .command("plan <spec>")
    .description("show calls, cost and odds, calling no judge")
    .option("--show-request", "also print what each judge is sent for the first unit")
    .addOption(reuse())
    .action(lazy(setup, "plan"));
  program
    .command("run <spec>")
    .description("qualify the judges, wait, and print the report")
    .option("--stop-early", "stop each judge as soon as it cannot pass")
    .addOption(reuse())
    .addOption(notify())
    .action(lazy(runs, "run"));
  program
    .command("resume <run>")
    .description("ask again for what is missing or was lost in transport")
    .option("--budget-tokens <total>", "raise the budget in tokens", number)
    .option("--budget-money <total>", "raise the budget in money", number)
    .action(lazy(runs, "resume"));
  program.command("follow <run>").description("wait for a run, and print its report").action(lazy(runs, "follow"));
  program.command("cancel <run>").description("stop a run, keeping what it has").action(lazy(runs, "cancel"));
  program
    .command("runs")
    .description("list runs, newest first")
    .option("--limit <count>", "only the newest", number)
    .action(lazy(runs, "list"));
}

function wholeNumber(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number.");
}

const linkHours = (): Option =>
  new Option("--hours <count>", "until the links expire (default: 14 days)").argParser(number);

export function addLabellingCommands(program: Command): void {
  const rounds = () => import("./commands/rounds.ts");
  const opening = (usage: string, defaults = { each: "all", overlap: "all" }): Command =>
    program
      .command(usage)
      .requiredOption("--raters <names>", "such as rater-1,rater-2", list)
      .option("--each <count>", `how many units each rater gets (default: ${defaults.each})`, wholeNumber)
      .option("--overlap <count>", `how many of those every rater gets (default: ${defaults.overlap})`, wholeNumber)
      .addOption(linkHours());
  program.commandsGroup("Get labels from people:");
  opening("label <file>")
    .description("open a round of blind labelling, and print a link for each rater")
    .option("--spec <file>", "ask what this spec's judges are asked, and read the file as it says")
    .option("--rubric <file>", "what to judge by")
    .option("--axes <names>", "such as grounded,polite", list)
    .option("--scale <min..max>", "ask for scores on this scale, such as 1..5")
    .action(lazy(rounds, "label"));
  opening("review <run>")
    .description("label a run's disputed units again, blind, among as many others")
    .option("--judge <name>", "only this judge's disputes")
    .action(lazy(rounds, "review"));
  opening("audit <grading>", { each: "100", overlap: "none" })
    .description("label a random sample of a grading's rows, to tighten its estimate")
    .action(lazy(rounds, "audit"));
  program
    .command("rounds [id]")
    .description("list rounds, or show one's progress and links")
    .option("--out <file>", "save its labels, such as labels.jsonl")
    .option("--settle <item=labels>", "such as 12=pass; repeat for more", repeated)
    .option("--revoke <rater>", "stop that rater's links from working")
    .addOption(linkHours())
    .action(lazy(rounds, "rounds"));
}

export function addHoldoutCommands(program: Command): void {
  const improve = () => import("./commands/improve.ts");
  program.commandsGroup("With a holdout:");
  program
    .command("confirm <run> <judge...>")
    .description("judge the held-out units, which gives the result that counts")
    .option("--budget-tokens <total>", "the budget in tokens (default: the run's)", number)
    .option("--budget-money <total>", "the budget in money (default: the run's)", number)
    .addOption(reuse())
    .addOption(notify())
    .action(lazy(() => import("./commands/runs.ts"), "confirm"));
  program
    .command("improve <run> <judge>")
    .description("have a model rewrite the rubric, try each draft, and confirm the best")
    .requiredOption("--with <deployment>", "the writer")
    .option("--connection <name>", "the writer's connection")
    .option("--price <in,out>", "the writer's price per million tokens, for a budget in money")
    .option("--rounds <count>", "the most drafts to write (default: 3)", number)
    .option("--budget-tokens <total>", "the budget of the writer and all the runs together, in tokens", number)
    .option("--budget-money <total>", "the budget of the writer and all the runs together, in money", number)
    .action(lazy(improve, "improve"));
  program.command("improvements").description("list improvements, newest first").action(lazy(improve, "list"));
}

export function addResultCommands(program: Command): void {
  const results = () => import("./commands/results.ts");
  const controls = () => import("./commands/controls.ts");
  program.commandsGroup("Read and test a result:");
  program
    .command("report <run>")
    .description("print or save a report")
    .addOption(
      new Option("--format <format>", "default: by the file's ending").choices([
        "json",
        "html",
        "markdown",
        "junit",
        "csv",
      ]),
    )
    .option("--out <file>", "such as report.html")
    .action(lazy(results, "report"));
  program
    .command("compare <before> <after>")
    .description("compare two judges, each given as RUN or RUN:JUDGE, or two gradings")
    .action(lazy(results, "compare"));
  program
    .command("repeat <run>")
    .description("measure the noise floor, on identical input")
    .option("--times <count>", "further runs", number, 2)
    .option("--budget-tokens <total>", "the budget of all the repeats together, in tokens", number)
    .option("--budget-money <total>", "the budget of all the repeats together, in money", number)
    .action(lazy(controls, "repeat"));
  program
    .command("translate <run>")
    .description("translate the dataset, judge again, and compare")
    .requiredOption("--with <deployment>", "the translator")
    .option("--connection <name>", "the translator's connection")
    .option("--to <language>", "the language", "English")
    .action(lazy(controls, "translate"));
  program
    .command("no-reference <run>")
    .description("judge again without the reference answers, and compare")
    .action(lazy(controls, "noReference"));
  program
    .command("export <run>")
    .description("write a bundle that others can verify")
    .option("--out <file>", "default: RUN.zip")
    .option("--ban <text>", "text that must not be in it; repeat for more", repeated)
    .option("--mask", "mask URLs, email addresses and banned text instead of refusing")
    .action(lazy(results, "exportRun"));
  program
    .command("request <run> <judge>")
    .description("print the request of a judge that passed as JSON, to use elsewhere")
    .option("--out <file>", "write it to this file")
    .action(lazy(() => import("./commands/request.ts"), "request"));
  program
    .command("verify <bundle>")
    .description("derive a bundle's numbers again, offline")
    .action(lazy(() => import("./commands/verify.ts"), "verify"));
  program
    .command("gate <spec> <judge>")
    .description("for CI: does this judge and prompt hold a pass, with a quiet monitor?")
    .option("--any-dataset", "where the dataset is not at hand: go by the latest result on any")
    .action(lazy(results, "gate"));
}

function mapping(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pairs = text.split(",").map((pair) => /^([^=]+)=(.*)$/.exec(pair)?.slice(1));
  if (pairs.includes(undefined)) throw new InvalidArgumentError("It must be like prompt=question,response=answer.");
  return { ...earlier, ...Object.fromEntries(pairs as string[][]) };
}

export function addGradingCommands(program: Command): void {
  const grading = () => import("./commands/grade.ts");
  program.commandsGroup("Put a judge to work:");
  program
    .command("grade <run> <judge> [file]")
    .usage("RUN JUDGE FILE, or MONITOR FILE")
    .description("judge every row of a file, and estimate its true rate; a monitor's name can stand for RUN JUDGE")
    .option("--out <file>", "write the rows with their verdicts, as .csv or .jsonl")
    .option("--random-labels", "the file's labelled rows are a random sample")
    .option("--threshold <fraction>", "for CI: fail unless the whole interval clears this rate", number)
    .option("--columns <field=column>", "where the file's columns differ from the qualification's", mapping)
    .option("--sheet <name>", "the worksheet, where a workbook has several")
    .option("--plan", "show calls, cost and time, calling no judge")
    .option("--budget-tokens <total>", "the budget in tokens (default: the run's)", number)
    .option("--budget-money <total>", "the budget in money (default: the run's)", number)
    .addOption(notify())
    .action(lazy(grading, "grade"));
  program
    .command("verdicts <grading> <file>")
    .description("write a graded file's rows with their verdicts")
    .requiredOption("--out <file>", "a .csv or .jsonl file")
    .option("--sheet <name>", "the worksheet that was graded")
    .action(lazy(grading, "verdicts"));
}

export function addMonitorCommands(program: Command): void {
  const monitors = () => import("./commands/monitors.ts");
  program.commandsGroup("Watch for drift:");
  program
    .command("freeze <run> <judge>")
    .description("freeze a judge as a monitor, and measure its baseline")
    .requiredOption("--name <name>", "the monitor's name")
    .option("--threshold <fraction>", "the drop that alarms (default: 0.05)", number)
    .option("--schedule <when>", "daily, weekly, monthly or cron in UTC (default: monthly)")
    .option("--budget-tokens <total>", "the budget of the baseline and of each check, in tokens", number)
    .option("--budget-money <total>", "the budget of the baseline and of each check, in money", number)
    .action(lazy(monitors, "freeze"));
  program
    .command("drift <name>")
    .description("check a monitor now, and send what the timer would send")
    .option("--rubric <file>", "try an edited prompt instead; sends nothing")
    .option("--budget-tokens <total>", "a new budget for this and later checks, in tokens", number)
    .option("--budget-money <total>", "a new budget for this and later checks, in money", number)
    .action(lazy(monitors, "drift"));
  program
    .command("rebaseline <name>")
    .description("measure a new baseline, keeping the old")
    .requiredOption("--reason <text>", "why")
    .option("--budget-tokens <total>", "a new budget for this and later checks, in tokens", number)
    .option("--budget-money <total>", "a new budget for this and later checks, in money", number)
    .action(lazy(monitors, "rebaseline"));
  program
    .command("take-over <name> <run> <judge>")
    .description("put a judge that passed behind a monitor's name, keeping its history and callers")
    .option("--budget-tokens <total>", "a new budget for the baseline and each check, in tokens", number)
    .option("--budget-money <total>", "a new budget for the baseline and each check, in money", number)
    .action(lazy(monitors, "takeOver"));
  program.command("monitors [name]").description("list monitors, or show one's history").action(lazy(monitors, "show"));
  program
    .command("spot-check <name>")
    .description("read ten verdicts, or answer for them")
    .option("--new", "draw and send ten more now")
    .option("--agree <items>", "such as 1,2,5", list)
    .option("--disagree <items>", "such as 3,4", list)
    .action(lazy(monitors, "spotCheck"));
  program.command("due").description("do what the timer does; for cron").action(lazy(monitors, "due"));
}

export function addOperatorCommands(program: Command): void {
  const operator = () => import("./commands/operator.ts");
  program.commandsGroup("Operate:");
  program
    .command("doctor [spec]")
    .description("check storage, connections, deployments and channels")
    .action(lazy(operator, "doctor"));
  program.command("test-alarm").description("send a test alarm on every channel").action(lazy(operator, "testAlarm"));
  program
    .command("serve")
    .description("serve the pages and the API on loopback")
    .option("--port <port>", "default: 7420")
    .action(lazy(() => import("./commands/serve.ts"), "serve"));
  program
    .command("link [page]")
    .description("print a signed link: home (default), runs, runs/ID, monitors, monitors/NAME")
    .option("--hours <count>", "until it expires (default: 24)", number)
    .action(lazy(operator, "link"));
  program.command("datasets").description("list stored datasets").action(lazy(operator, "datasets"));
  program
    .command("delete")
    .description("delete a dataset, run, round or monitor, with its history")
    .addArgument(program.createArgument("<kind>").choices(["dataset", "run", "round", "monitor"]))
    .argument("<id>")
    .action(lazy(operator, "remove"));
  program.helpCommand(false);
}
