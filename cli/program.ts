// Declares the commands. Each one's code is imported only when it runs.
// A command's own options come before the shared ones, because `--help` lists them in this order.
import { Command, CommanderError, Option } from 'commander';
import { cloudNames } from '../agent/settings.ts';
import { version } from '../base/package.ts';
import { withDesktop, withDriving, withModel, withRows, withUrl } from './options.ts';
import { tell } from './terminal.ts';
import { assignment, commands, durationMs, shard, usd, wholeNumber } from './values.ts';

export const program = new Command('deskhand')
  .description('A Linux desktop that Claude, GPT, Gemini, a script or a person can drive.')
  .version(version, '-V, --version', 'print the version')
  .helpOption('-h, --help', 'print this help')
  .helpCommand('help [command]', "Print a command's options and an example.")
  .addHelpText('after', '\nTo try it with no API key:\n  deskhand test examples/calculator.yaml')
  .exitOverride()
  .configureOutput({ outputError: (text) => tell(text.trim()) });

export const exampleHeading = '\n\nExample:\n  ';

/** `summary` stands alone in the list of commands. `--help` wraps an example of over 78 characters. */
function command(usage: string, help: { summary: string; more: string; example: string }): Command {
  return program
    .command(usage)
    .summary(help.summary)
    .description(`${help.summary} ${help.more}${exampleHeading}deskhand ${help.example}`);
}

const turns = wholeNumber(1, 1_000_000);
const stepTimeout = [
  '--step-timeout <time>',
  'how long a step waits for its target, unless it has a timeoutMs (default: 10s)',
  durationMs,
] as const;
const maxCost = [
  '--max-cost <usd>',
  'stop once the model has cost this many US dollars (default: no limit)',
  usd,
] as const;

const test = command('test <flows...>', {
  summary: 'Run flows, each on a fresh desktop.',
  more: 'A flow is a YAML file of steps. Name the files, or folders to search for them.',
  example: 'test examples/calculator.yaml --out reports',
})
  .option('--var <name=value>', 'set a variable of the flows; can be repeated', assignment)
  .option('--out <dir>', 'the folder for the reports (default: a new folder in deskhand-runs/)')
  .option('--data <file>', "run the flow's steps once for each row of this CSV or .xlsx file")
  .option('--resume', 'with --data, go on with the rows that earlier runs have not entered')
  .option('--grep <pattern>', 'run only the flows whose name or path matches this regular expression, ignoring case')
  .option(...stepTimeout)
  .optionsGroup('When a step fails:')
  .option('--debug', 'keep the desktop open, and step through the flow in the console')
  .option('--assist', 'wait for a person to do the step in the console, and write what they do to heal.patch')
  .option('--heal', 'have a model do a step whose target is not found, and write what it does to heal.patch')
  .option('--update-snapshots', 'write the files that screenshot and snapshot checks compare with')
  .optionsGroup('Larger suites:')
  .option('--workers <count>', 'run this many desktops at once, up to 64 (default: 1)', wholeNumber(1, 64))
  .option('--shard <i/n>', 'split the flows or the rows into n shares, and run only share i, such as 2/4', shard)
  .option('--repeat <count>', 'run each flow this many times (default: 1)', wholeNumber(1, 10_000))
  .option('--junit <file>', "write the JUnit XML to this file (default: junit.xml in the reports' folder)")
  .option('--video', 'record a video of each flow for the report; needs ffmpeg')
  .option('--reset', "with --url, close the apps and wipe the desktop's home before each flow")
  .optionsGroup('Steps that use a model:')
  .option(
    '--max-turns <count>',
    'stop each agent step or judge after this many model replies (default: 500 for a step, 12 for a judge)',
    turns,
  )
  .option(
    '--max-cost <usd>',
    'stop each agent step, judge or healing once it has cost this many US dollars (default: no limit)',
    usd,
  )
  .action(async (paths: string[], flags) => (await import('./test.ts')).testCommand(paths, flags));
withDriving(withUrl(withRows(test)));

const run = command('run [task]', {
  summary: 'Have a model do one task.',
  more: "Give the task in plain words. The model's answer is printed when it is done.",
  example: 'run "Work out 7 times 6" --open galculator --max-cost 0.50',
})
  .option(
    '--open <command>',
    'start this app before the model begins; quotes group words, and no shell runs; can be repeated',
    commands,
  )
  .option('--expect <file>', 'a YAML file of checks that must pass before the run counts as done')
  .option('--save-flow <file>', 'if the run succeeds, save it to this file as a flow that needs no model')
  .option(
    '--var <name=value>',
    'replace ${name} in the task and the checks, and make it a variable of the saved flow; can be repeated',
    assignment,
  )
  .option(
    '--data <file>',
    'do the task for each row of this CSV or .xlsx file: the model does the first row, and the saved flow does the others; needs --expect and --save-flow',
  )
  .option(
    '--resume [dir]',
    'go on with the stopped run in this folder, and give no task; with --data, give no folder, and go on with the rows that are not entered yet',
  )
  .optionsGroup('Limits (with --data, for all rows together):')
  .option(...maxCost)
  .option('--max-turns <count>', 'stop after this many model replies (default: 500)', turns)
  .option('--timeout <time>', 'stop after this long, not counting waits for a person (default: 1h)', durationMs)
  .optionsGroup('The result:')
  .option('--out <dir>', "the folder for the run's record (default: a new folder in deskhand-runs/)")
  .option('--json', 'print result.json instead of the answer')
  .option('--schema <file>', 'a JSON Schema that the answer must fit; the answer is then printed as JSON')
  .option('--judge', "have a second model read the run's record; the run counts as done only if that model passes it")
  .option(
    '--reference <dir>',
    'with --judge, the folder of a run or a taught lesson that shows what success looks like',
  )
  .option('--video', "record video.mp4 in the run's folder; needs ffmpeg")
  .action(async (task: string | undefined, flags) => (await import('./run.ts')).runCommand(task, flags));
withDriving(withUrl(withRows(run)));

const serve = command('serve', {
  summary: 'Keep a desktop running.',
  more: 'Its HTTP API and its console, the page where you watch and take over, share one port.',
  example: 'serve --port 8080 --idle-timeout 30m',
})
  .option('--idle-timeout <time>', 'exit after this long with no client or viewer (default: never)', durationMs)
  .option('--cdp', "let your own Playwright connect to the desktop's browser, at /v1/cdp")
  .optionsGroup('Flows as a service:')
  .option('--flows <dir>', 'let other programs call each flow in this folder, over HTTP and MCP')
  .option('--var <name=value>', 'give a variable the same value in every call; can be repeated', assignment)
  .option(...stepTimeout)
  .option('--drain-timeout <time>', 'how long after SIGTERM a waiting call may still begin (default: 1m)', durationMs)
  .action(async (flags) => (await import('./serve.ts')).serveCommand(flags));
withDriving(serve);

const mcp = command('mcp', {
  summary: 'Give an MCP client a desktop.',
  more: 'The client starts this command, and talks to it on stdin and stdout. The desktop ends when the client does.',
  example: 'mcp --size 1440x900',
}).action(async (flags) => (await import('./mcp.ts')).mcpCommand(flags));
withDesktop(withUrl(mcp));

const act = command('act <steps...>', {
  summary: 'Run steps on a running desktop.',
  more: 'Each argument is a step of a flow, in YAML. You can give JSON actions instead, but not both kinds in one call.',
  example: "act 'open: [mousepad]' 'type: Hello'",
})
  .option('--var <name=value>', 'set a variable of the steps; can be repeated', assignment)
  .option(...stepTimeout)
  .action(async (texts: string[], flags) => (await import('./act.ts')).actCommand(texts, flags));
withUrl(act);

const snapshot = command('snapshot', {
  summary: "List a running desktop's controls.",
  more: "It prints the accessibility tree, which has the roles and names that a flow's targets use.",
  example: 'snapshot --window Mousepad',
})
  .option('--window <title>', 'list only the window whose title is this text, or contains these words')
  .option('--boxes', 'add [box=x,y,width,height] to each line, in screen pixels')
  .action(async (flags) => (await import('./snapshot.ts')).snapshotCommand(flags));
withUrl(snapshot);

const screenshot = command('screenshot <file>', {
  summary: "Save a running desktop's screen as a PNG.",
  more: 'Give - as the file to write to stdout.',
  example: 'screenshot screen.png',
}).action(async (file: string, flags) => (await import('./screenshot.ts')).screenshotCommand(file, flags));
withUrl(screenshot);

const plan = command('plan <goal>', {
  summary: 'Have a model write a test plan for an app.',
  more: 'The model explores the app, and writes scenarios in Markdown. Edit them, then give the file to generate.',
  example: 'plan "Basic arithmetic" --open galculator --out plan.md',
})
  .requiredOption('--open <command>', 'the command that starts the app; can be repeated', commands)
  .requiredOption('--out <file>', 'the Markdown file to write, which must not exist yet')
  .option('--files <dir>', 'copy this folder into ~/files before the app starts, now and in each scenario')
  .option('--scenarios <count>', 'write at most this many scenarios, up to 50 (default: 8)', wholeNumber(1, 50))
  .option(...maxCost)
  .option('--max-turns <count>', 'stop after this many model replies (default: 100)', turns)
  .option('--timeout <time>', 'stop after this long (default: 1h)', durationMs)
  .action(async (goal: string, flags) => (await import('./plan.ts')).planCommand(goal, flags));
withDriving(withUrl(plan));

const generate = command('generate <plan>', {
  summary: 'Have a model turn a test plan into flows.',
  more: 'A flow is kept only if it passes twice with no model, and its checks fail without its steps. Each try needs a fresh home, so --home is refused.',
  example: 'generate plan.md --out flows',
})
  .option('--out <dir>', 'the folder for the flows, required unless you give --list; no flow in it is replaced')
  .option('--list', "print the plan's scenarios as deskhand reads them, and stop; needs no model")
  .optionsGroup('Limits for each scenario:')
  .option(...maxCost)
  .option('--max-turns <count>', 'stop after this many model replies (default: 60)', turns)
  .option('--timeout <time>', 'stop after the model has worked this long (default: 15m)', durationMs)
  .optionsGroup('Limits for all scenarios together:')
  .option('--total-cost <usd>', 'stop once the model has cost this many US dollars (default: no limit)', usd)
  .option('--total-turns <count>', 'stop after this many model replies (default: no limit)', turns)
  .option(
    '--total-timeout <time>',
    'stop after this long, but finish testing a flow that is already made (default: no limit)',
    durationMs,
  )
  .action(async (path: string, flags) => (await import('./generate.ts')).generateCommand(path, flags));
withDriving(generate);

const judge = command('judge <dir>', {
  summary: 'Have a model judge a finished run.',
  more: "The model reads the record in the run's folder. The command exits with 0 only if the verdict is a pass.",
  example: 'judge deskhand-runs/invoice',
})
  .option('--reference <dir>', 'the folder of a run or a taught lesson that shows what success looks like')
  .option('--out <dir>', "the folder for the verdict (default: a new folder inside the run's folder)")
  .option('--json', 'print judgement.json instead of the verdict')
  .option(...maxCost)
  .option('--max-turns <count>', 'stop after this many model replies (default: 12)', wholeNumber(1, 1000))
  .option('--timeout <time>', 'stop after this long (default: 10m)', durationMs)
  .action(async (folder: string, flags) => (await import('./judge.ts')).judgeCommand(folder, flags));
withModel(judge);

command('report <dir>', {
  summary: 'Rebuild a report, or merge shards.',
  more: "Give the folder of a run or a test, even one that was cut off, or a folder that holds the folders of a test's shards. The report's path is printed. For a test, the exit code is that of the whole test.",
  example: 'report reports',
}).action(async (folder: string) => (await import('./report.ts')).reportCommand(folder));

command('doctor', {
  summary: 'Check that this machine can run deskhand.',
  more: 'It starts a desktop, looks for programs and API keys, and says how to fix each problem. It sends no request to a model, and exits with 2 if a fix is needed.',
  example: 'doctor',
})
  .addOption(new Option('--via <cloud>', "also look for this cloud's credentials").choices(cloudNames))
  .action(async (flags) => (await import('./doctor.ts')).doctorCommand(flags));

export const timeNote = 'A <time> is a number with ms, s, m or h, such as 90s. A bare number is seconds.';
for (const each of program.commands)
  if (each.options.some(({ flags }) => flags.endsWith('<time>'))) each.addHelpText('after', `\n${timeNote}`);

export async function runProgram(): Promise<void> {
  await program.parseAsync().catch((error: unknown) => {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  });
}
