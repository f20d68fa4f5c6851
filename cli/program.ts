// Declares the commands. Each one's code is imported only when it runs.
import { Command, CommanderError, Option } from 'commander';
import { cloudNames, routes } from '../agent/settings.ts';
import { inImage, version } from '../base/package.ts';
import { tell } from './terminal.ts';
import { assignment, commands, usd, durationMs, several, shard, webAddress, wholeNumber } from './values.ts';

const program = new Command('deskhand')
  .description('A Linux desktop that Claude, GPT, Gemini, a script or a person can drive.')
  .version(version)
  .exitOverride()
  .configureOutput({ outputError: (text) => tell(text.trim()) });

/** A command that can start a desktop. */
function desktopCommand(usage: string, description: string): Command {
  return program
    .command(usage)
    .description(description)
    .optionsGroup('Desktop:')
    .option('--size <WxH>', 'the screen, from 800x600 to 3840x2160 (default: 1280x800)')
    .option('--port <port>', 'the port of the console and the API; 0 takes any (default: 8080)', wholeNumber(0, 65535))
    .option('--host <address>', `the address to listen on (default: ${inImage ? 'all interfaces' : '127.0.0.1'})`)
    .option('--home <dir>', 'keep logins and app settings in this folder')
    .option('--locale <name>', "the apps' language and formats, such as de_DE")
    .option('--timezone <name>', "the apps' time zone, such as Europe/Berlin (default: UTC)")
    .optionsGroup('Guards:')
    .option(
      '--secret <name>',
      'a variable that can be typed as ${NAME} and is never shown; NAME@TITLE or NAME@any widens it',
      several,
    )
    .option('--allow-host <host>', 'let apps reach only these hosts, such as *.example.com; can be repeated', several)
    .option('--offline', 'let apps reach no host')
    .option('--hold <request>', "ask a person before a request such as 'POST shop.example/checkout*' leaves", several)
    .option('--block <request>', 'record such a request and drop it', several)
    .option('--confirm <names>', "ask a person before a control named like 'pay|delete' is used")
    .option('--approval-timeout <time>', 'how long a question waits before silence means no (default: 5m)', durationMs)
    .option('--notify <url>', 'POST here when a person is needed, and when a run or a call ends', webAddress)
    .optionsGroup('Options:');
}

function withModelOptions(command: Command): Command {
  return command
    .optionsGroup('Model:')
    .option('--model <id>', 'the model; by default, that of the provider whose key is set')
    .addOption(new Option('--via <cloud>', 'reach the model through this cloud').choices(cloudNames))
    .option('--effort <level>', "how hard it thinks, in its vendor's words, such as low or high")
    .option('--no-store', 'ask the vendor to keep nothing, and send the history with each request')
    .option('--base-url <url>', 'a chat-completions server that runs --model, such as http://localhost:11434/v1');
}

/** A command that can start a desktop, and have a model drive it. */
function drivingCommand(usage: string, description: string): Command {
  return withModelOptions(desktopCommand(usage, description))
    .addOption(new Option('--coordinates <kind>', "how that server's model points").choices(['pixels', 'grid']))
    .option('--pixels-only', 'offer no tools that read the tree, open apps or wait for text')
    .addOption(
      new Option(
        '--route <route>',
        'browser adds tools for web pages; with playwright the model writes Playwright code, and with code Python (default: computer)',
      ).choices(routes),
    )
    .option('--javascript', 'with --route browser, let the model run JavaScript in a page')
    .option('--shell', "let the model run commands and edit files as the apps' user")
    .option(
      '--unsandboxed',
      'allow --shell and the code and playwright routes natively, or in a container with one user',
    )
    .optionsGroup('Options:');
}

const urlOption = (): Option =>
  new Option('--url <url>', 'use this running desktop, with the token in DESKHAND_TOKEN').env('DESKHAND_URL');

const stepTimeoutOption = (): Option =>
  new Option(
    '--step-timeout <time>',
    'how long a step with no timeoutMs waits for its target (default: 10s)',
  ).argParser(durationMs);

drivingCommand('serve', 'Run a desktop, its console and its API on one port.')
  .option('--cdp', "let your own Playwright use the desktop's browser, at /v1/cdp")
  .option('--idle-timeout <time>', 'exit after this long with no client or viewer, such as 30m', durationMs)
  .optionsGroup('Flows as a service:')
  .option('--flows <dir>', 'let other programs call each flow in this folder, over HTTP and MCP')
  .option('--var <name=value>', 'give a variable the same value in every call; can be repeated', assignment)
  .addOption(stepTimeoutOption())
  .option('--drain-timeout <time>', 'after SIGTERM, how long waiting calls may still begin (default: 1m)', durationMs)
  .action(async (flags) => (await import('./serve.ts')).serveCommand(flags));

/** The options that say which rows of --data are entered. */
function withRowOptions(
  command: Command,
  resume = new Option('--resume', 'go on with the rows that the ledger does not have'),
): Command {
  return command
    .optionsGroup('Rows of data:')
    .option('--sheet <name>', "the workbook's sheet, if it has several")
    .option('--encoding <name>', "the CSV file's code page, such as windows-1252 (default: UTF-8)")
    .option('--key <column>', 'the column that identifies a row, so that a corrected file can resume')
    .option(
      '--keep-going',
      "after a failed row, run the flow's recover steps and go on; five failures in a row end the run",
    )
    .addOption(resume)
    .option(
      '--retry-row <row>',
      'enter this row, though it is uncertain or looks like no entry; can be repeated',
      several,
    )
    .option('--skip-row <row>', 'leave this row out for good; can be repeated', several)
    .addOption(
      new Option('--unsaved <choice>', 'settle every row that was entered, but may not have been saved').choices([
        'retry',
        'skip',
      ]),
    );
}

const resumeRun = new Option(
  '--resume [dir]',
  'go on with the run in this folder, which needs no task; with --data, with the rows that the ledger does not have',
).helpGroup('Options:');

withRowOptions(drivingCommand('run [task]', 'Have a model do one task, then exit.'), resumeRun)
  .option(
    '--data <file>',
    'do the task for each row of this CSV or .xlsx file: the model does the first, and the saved flow the others',
  )
  .optionsGroup('Options:')
  .addOption(urlOption())
  .option('--open <command>', 'open this app first; can be repeated', commands)
  .option('--out <dir>', "the run's folder (default: a new one in deskhand-runs/)")
  .option('--max-turns <count>', 'stop after this many model replies (default: 500)', wholeNumber(1, 1_000_000))
  .option('--max-cost <usd>', 'stop once this many US dollars are spent', usd)
  .option('--timeout <time>', 'stop after this long, such as 90s or 10m (default: 1h)', durationMs)
  .option('--expect <file>', 'checks that must pass before the run counts as done')
  .option('--schema <file>', 'a JSON Schema that the answer must fit; it is then printed as JSON')
  .option('--judge', 'have a fresh model read the record; only its pass lets the run count as done')
  .option('--reference <dir>', 'with --judge, a run or a lesson that shows what success looks like')
  .option('--save-flow <file>', 'save a successful run as a flow that needs no model')
  .option(
    '--var <name=value>',
    'replace ${name} in the task and the checks, and keep it as a variable of the flow',
    assignment,
  )
  .option('--video', "record video.mp4 in the run's folder; needs ffmpeg")
  .option('--json', 'print result.json in place of the answer')
  .action(async (task: string | undefined, flags) => (await import('./run.ts')).runCommand(task, flags));

withRowOptions(drivingCommand('test <flows...>', 'Run flow files, or folders of them, each on a fresh desktop.'))
  .option('--data <file>', "run the flow's steps once for each row of this CSV or .xlsx file")
  .optionsGroup('Options:')
  .addOption(urlOption())
  .option('--reset', 'with --url, close the apps and wipe the home before each flow')
  .option('--out <dir>', 'the folder of the reports (default: a new one in deskhand-runs/)')
  .option('--junit <file>', 'where the JUnit XML goes (default: junit.xml in that folder)')
  .option('--var <name=value>', 'set a variable; can be repeated', assignment)
  .option('--grep <pattern>', 'run only the flows whose name or path fits this regular expression, in any case')
  .addOption(stepTimeoutOption())
  .option('--workers <count>', 'run this many desktops at once (default: 1)', wholeNumber(1, 64))
  .option('--shard <i/n>', 'run only the i-th of n shares of the flows, or of the rows', shard)
  .option('--repeat <count>', 'run each flow this many times', wholeNumber(1, 10_000))
  .option('--heal', 'have a model do a step whose target is not found, and write the change as a patch')
  .option('--assist', 'have a failed step wait for a person in the console, and write what they do as a patch')
  .option('--debug', 'keep the desktop at a failure, and step through the flow in the console')
  .option(
    '--max-turns <count>',
    'stop each agent step (default: 500) and each judge (default: 12) after this many model replies',
    wholeNumber(1, 1_000_000),
  )
  .option('--max-cost <usd>', 'stop each run of the model once it has spent this many US dollars', usd)
  .option('--video', 'record a video of each flow, for the report; needs ffmpeg')
  .option('--update-snapshots', 'write the files of screenshot and snapshot checks')
  .action(async (paths: string[], flags) => (await import('./test.ts')).testCommand(paths, flags));

drivingCommand('plan <goal>', 'Have a model explore an app, and write test scenarios that you can edit.')
  .requiredOption('--open <command>', 'how the app is opened; can be repeated', commands)
  .requiredOption('--out <file>', 'the Markdown file to write, which must not exist')
  .option('--files <dir>', 'what ~/files holds when the app starts, here and in each scenario')
  .option('--scenarios <count>', 'write at most this many (default: 8)', wholeNumber(1, 50))
  .addOption(urlOption())
  .option('--max-turns <count>', 'stop after this many model replies (default: 100)', wholeNumber(1, 1_000_000))
  .option('--max-cost <usd>', 'stop once this many US dollars are spent', usd)
  .option('--timeout <time>', 'stop after this long, such as 90s or 10m (default: 1h)', durationMs)
  .action(async (goal: string, flags) => (await import('./plan.ts')).planCommand(goal, flags));

drivingCommand('generate <plan>', 'Have a model do each scenario of a plan, and keep the flows that are proven.')
  .option('--out <dir>', 'the folder for the flows; those that are there are left alone')
  .option('--list', 'only print the scenarios as they are read')
  .option('--max-turns <count>', 'model replies for each scenario (default: 60)', wholeNumber(1, 1_000_000))
  .option('--max-cost <usd>', 'US dollars for each scenario', usd)
  .option('--timeout <time>', "the model's time for each scenario (default: 15m)", durationMs)
  .option('--total-turns <count>', 'model replies for all scenarios', wholeNumber(1, 1_000_000))
  .option('--total-cost <usd>', 'US dollars for all scenarios', usd)
  .option('--total-timeout <time>', 'time for all scenarios; a proof that has begun is finished', durationMs)
  .action(async (plan: string, flags) => (await import('./generate.ts')).generateCommand(plan, flags));

desktopCommand('mcp', 'Serve MCP on stdio, with a desktop that ends with the client.')
  .addOption(urlOption())
  .action(async (flags) => (await import('./mcp.ts')).mcpCommand(flags));

program
  .command('act <steps...>')
  .description("Run a flow's steps, such as 'click: Save', or a batch of JSON actions, on a running desktop.")
  .option('--var <name=value>', 'set a variable; can be repeated', assignment)
  .addOption(stepTimeoutOption())
  .addOption(urlOption())
  .action(async (texts: string[], flags) => (await import('./act.ts')).actCommand(texts, flags));

program
  .command('screenshot <file>')
  .description("Save a running desktop's screen as a PNG; - is stdout.")
  .addOption(urlOption())
  .action(async (file: string, flags) => (await import('./screenshot.ts')).screenshotCommand(file, flags));

program
  .command('snapshot')
  .description("Print a running desktop's accessibility tree.")
  .option('--window <title>', 'only the window with this title, or with these words in it')
  .option('--boxes', 'add [box=x,y,width,height] to each line, in screen pixels')
  .addOption(urlOption())
  .action(async (flags) => (await import('./snapshot.ts')).snapshotCommand(flags));

withModelOptions(
  program.command('judge <dir>').description("Have a fresh model read a run's record, and give a verdict."),
)
  .optionsGroup('Options:')
  .option('--reference <dir>', 'a run or a lesson that shows what success looks like')
  .option('--out <dir>', "the verdict's folder (default: a new one within the run's)")
  .option('--max-turns <count>', 'stop after this many model replies (default: 12)', wholeNumber(1, 1000))
  .option('--max-cost <usd>', 'stop once this many US dollars are spent', usd)
  .option('--timeout <time>', 'stop after this long, such as 90s (default: 10m)', durationMs)
  .option('--json', 'print judgement.json in place of the verdict')
  .action(async (folder: string, flags) => (await import('./judge.ts')).judgeCommand(folder, flags));

program
  .command('report <dir>')
  .description('Rebuild the report of a run or a test, or merge the shards in a folder, and print its path.')
  .action(async (folder: string) => (await import('./report.ts')).reportCommand(folder));

program
  .command('doctor')
  .description('Check this machine and the keys, and name each fix.')
  .addOption(new Option('--via <cloud>', "also look for this cloud's credentials").choices(cloudNames))
  .action(async (flags) => (await import('./doctor.ts')).doctorCommand(flags));

export async function runProgram(): Promise<void> {
  await program.parseAsync().catch((error: unknown) => {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  });
}
