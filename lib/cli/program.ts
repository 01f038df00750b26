import { type Command, Option } from "commander";
import {
  columnMapping,
  commaList,
  linkHoursOption,
  notifyOption,
  positiveNumber,
  repeated,
  reuseOption,
  wholeNumber,
  withBudget,
} from "./options.ts";
import type { ExitCode } from "./output.ts";

/** A command that can find something wrong returns its exit code. The others exit with 0, unless they throw. */
type Handler = (...parameters: never[]) => Promise<ExitCode> | Promise<void>;

/** A command's code is loaded when it runs, so that help is quick. It gets its arguments, then its options. */
function lazy<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Handler>>,
  name: Name,
): (this: Command) => Promise<void> {
  return async function () {
    const handler = (await load())[name] as (...parameters: unknown[]) => Promise<ExitCode | undefined>;
    process.exitCode = await handler(...this.processedArgs, this.optsWithGlobals());
  };
}

/** Declares every command, in the order of the help. What each one does is in `commands/`. */
export function addCommands(program: Command): void {
  addRunCommands(program);
  addHoldoutCommands(program);
  addLabellingCommands(program);
  addResultCommands(program);
  addGradingCommands(program);
  addMonitorCommands(program);
  addOperatorCommands(program);
}

function addRunCommands(program: Command): void {
  const setup = () => import("./commands/setup.ts");
  const runs = () => import("./commands/runs.ts");
  program.commandsGroup("Qualify judges:");
  program
    .command("demo")
    .description("run the example against simulated judges, with no key or network")
    .option("--open", "then serve its pages, with a round of labelling to try")
    .action(lazy(() => import("./commands/demo.ts"), "demo"));
  program
    .command("init <dataset>")
    .description("write a starter spec for a dataset")
    .option("--deployment <names>", "the judges' deployments", commaList)
    .option("--scale <min..max>", "the labels are scores on this scale, such as 1..5")
    .option("--out <file>", "where to write it", "judgeproof.yaml")
    .action(lazy(setup, "init"));
  program
    .command("plan <spec>")
    .description("show calls, cost and odds, calling no judge")
    .option("--show-request", "also print what each judge is sent for the first unit")
    .addOption(reuseOption())
    .action(lazy(setup, "plan"));
  program
    .command("run <spec>")
    .description("qualify the judges, wait, and print the report")
    .option("--stop-early", "stop each judge as soon as it cannot pass")
    .addOption(reuseOption())
    .addOption(notifyOption())
    .action(lazy(runs, "run"));
  withBudget(program.command("resume <run>"), "the new budget, with what is already spent")
    .description("ask again for what is missing or was lost in transport")
    .action(lazy(runs, "resume"));
  program.command("follow <run>").description("wait for a run, and print its report").action(lazy(runs, "follow"));
  program.command("cancel <run>").description("stop a run, keeping what it has").action(lazy(runs, "cancel"));
  program
    .command("runs")
    .description("list runs, newest first")
    .option("--limit <count>", "list only this many", positiveNumber)
    .action(lazy(runs, "list"));
}

function addLabellingCommands(program: Command): void {
  const rounds = () => import("./commands/rounds.ts");
  const opening = (usage: string, defaults = { each: "all", overlap: "all" }): Command =>
    program
      .command(usage)
      .requiredOption("--raters <names>", "such as rater-1,rater-2", commaList)
      .option("--each <count>", `how many units each rater gets (default: ${defaults.each})`, wholeNumber)
      .option("--overlap <count>", `how many of those every rater gets (default: ${defaults.overlap})`, wholeNumber)
      .addOption(linkHoursOption());
  program.commandsGroup("Get labels from people:");
  opening("label <file>")
    .description("open a round of blind labelling, and print a link for each rater")
    .option("--spec <file>", "ask what this spec's judges are asked, and read the file as it says")
    .option("--rubric <file>", "what to judge by")
    .option("--axes <names>", "such as grounded,polite", commaList)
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
    .addOption(linkHoursOption())
    .action(lazy(rounds, "rounds"));
}

function addHoldoutCommands(program: Command): void {
  const improve = () => import("./commands/improve.ts");
  program.commandsGroup("With a holdout:");
  withBudget(program.command("confirm <run> <judge...>"), "the budget (default: the run's)")
    .description("judge the held-out units, which gives the result that counts")
    .addOption(reuseOption())
    .addOption(notifyOption())
    .action(lazy(() => import("./commands/runs.ts"), "confirm"));
  withBudget(program.command("improve <run> <judge>"), "the budget of the writer and all the runs together")
    .description("have a model rewrite the rubric, try each draft, and confirm the best")
    .requiredOption("--with <deployment>", "the writer")
    .option("--connection <name>", "the writer's connection")
    .option("--price <in,out>", "the writer's price per million tokens, for a budget in money")
    .option("--rounds <count>", "the most drafts to write (default: 3)", positiveNumber)
    .action(lazy(improve, "improve"));
  program.command("improvements").description("list improvements, newest first").action(lazy(improve, "list"));
}

function addResultCommands(program: Command): void {
  const results = () => import("./commands/results.ts");
  const controls = () => import("./commands/controls.ts");
  program.commandsGroup("Read and test a result:");
  program
    .command("report <run>")
    .description("print or save a report")
    .addOption(
      new Option("--format <format>", "by default, it follows from the ending of --out").choices([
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
  withBudget(program.command("repeat <run>"), "the budget of all the repeats together")
    .description("measure the noise floor, on identical input")
    .option("--times <count>", "how many more runs to make", positiveNumber, 2)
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
    .action(lazy(results, "request"));
  program
    .command("verify <bundle>")
    .description("derive a bundle's numbers again, offline")
    .action(lazy(() => import("./commands/verify.ts"), "verify"));
  program
    .command("gate <spec> <judge>")
    .description("for CI: does this judge and prompt hold a pass that nothing has since spoken against?")
    .option("--any-dataset", "if the dataset is not at hand, go by the latest result on any dataset")
    .action(lazy(results, "gate"));
}

function addGradingCommands(program: Command): void {
  const grading = () => import("./commands/grade.ts");
  program.commandsGroup("Put a judge to work:");
  withBudget(program.command("grade <run> <judge> [file]"), "the budget (default: the run's)")
    .usage("RUN JUDGE FILE, or MONITOR FILE")
    .description("judge every row of a file, and estimate its true rate; a monitor's name can stand for RUN JUDGE")
    .option("--out <file>", "write the rows with their verdicts, as .csv or .jsonl")
    .option("--random-labels", "the file's labelled rows are a random sample")
    .option("--threshold <fraction>", "for CI: fail unless the whole interval clears this rate", positiveNumber)
    .option("--columns <field=column>", "where the file's columns differ from the qualification's", columnMapping)
    .option("--sheet <name>", "the worksheet, where a workbook has several")
    .option("--plan", "show calls, cost and time, calling no judge")
    .addOption(notifyOption())
    .action(lazy(grading, "grade"));
  program
    .command("verdicts <grading> <file>")
    .description("write a graded file's rows with their verdicts")
    .requiredOption("--out <file>", "a .csv or .jsonl file")
    .option("--sheet <name>", "the worksheet that was graded")
    .action(lazy(grading, "verdicts"));
}

function addMonitorCommands(program: Command): void {
  const monitors = () => import("./commands/monitors.ts");
  program.commandsGroup("Watch for drift:");
  withBudget(program.command("freeze <run> <judge>"), "the budget of the baseline and of each check")
    .description("freeze a judge as a monitor, and measure its baseline")
    .requiredOption("--name <name>", "the monitor's name")
    .option("--threshold <fraction>", "the drop that alarms (default: 0.05)", positiveNumber)
    .option("--schedule <when>", "daily, weekly, monthly or cron in UTC (default: monthly)")
    .action(lazy(monitors, "freeze"));
  withBudget(program.command("drift <name>"), "a new budget for this and later checks")
    .description("check a monitor now, and send what the timer would send")
    .option("--rubric <file>", "try an edited prompt instead; sends nothing")
    .action(lazy(monitors, "drift"));
  withBudget(program.command("rebaseline <name>"), "a new budget for this and later checks")
    .description("measure a new baseline, keeping the old")
    .requiredOption("--reason <text>", "why a new one is needed")
    .action(lazy(monitors, "rebaseline"));
  withBudget(program.command("take-over <name> <run> <judge>"), "a new budget for the baseline and each check")
    .description("put a judge that passed behind a monitor's name, keeping its history and callers")
    .action(lazy(monitors, "takeOver"));
  program.command("monitors [name]").description("list monitors, or show one's history").action(lazy(monitors, "show"));
  program
    .command("spot-check <name>")
    .description("read ten of a monitor's verdicts, or say whether you agree with them")
    .option("--new", "draw and send ten more now")
    .option("--agree <items>", "such as 1,2,5", commaList)
    .option("--disagree <items>", "such as 3,4", commaList)
    .action(lazy(monitors, "spotCheck"));
  program
    .command("due")
    .description("run the checks that are due, and send waiting messages; for cron")
    .action(lazy(monitors, "due"));
}

function addOperatorCommands(program: Command): void {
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
    .option("--hours <count>", "until it expires (default: 24)", positiveNumber)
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
