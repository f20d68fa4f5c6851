// The options that several commands share. `--help` and the reference list each group under its heading.
import { type Command, Option } from 'commander';
import { cloudNames, routes } from '../agent/settings.ts';
import { durationMs, several, webAddress, wholeNumber } from './values.ts';

export const withUrl = (command: Command): Command =>
  command
    .optionsGroup('A running desktop:')
    .addOption(
      new Option(
        '--url <url>',
        'use the desktop that is running at this address, such as http://127.0.0.1:8080; its token is read from DESKHAND_TOKEN',
      ).env('DESKHAND_URL'),
    );

export const withDesktop = (command: Command): Command =>
  command
    .optionsGroup('Desktop:')
    .option('--size <WxH>', "the screen's size in pixels, from 800x600 to 3840x2160 (default: 1280x800)")
    .option(
      '--port <port>',
      'the port of the console and the API; 0 takes any free port (default: 8080; if that is in use, every command but serve takes a free port)',
      wholeNumber(0, 65535),
    )
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1, or all interfaces in the image)')
    .option('--home <dir>', "keep the apps' logins and settings in this folder (default: a fresh home each time)")
    .option('--locale <name>', "the apps' language and their number and date formats, such as de_DE (default: English)")
    .option('--timezone <name>', "the apps' time zone, such as Europe/Berlin (default: UTC)")
    .optionsGroup('Guards:')
    .option(
      '--secret <name>',
      'let the environment variable NAME be typed as ${NAME}, and hide its value in all records. A model may type it only into password fields; NAME@TITLE also allows windows with that title, and NAME@any allows every field; can be repeated',
      several,
    )
    .option(
      '--allow-host <host>',
      'let apps reach this host, such as *.example.com, and no host that is not listed; can be repeated',
      several,
    )
    .option('--offline', 'let apps reach no host at all')
    .option(
      '--hold <request>',
      "ask a person before an app sends a request that matches, such as 'POST shop.example/checkout*'; can be repeated",
      several,
    )
    .option('--block <request>', 'record a request that matches, and never send it; can be repeated', several)
    .option(
      '--confirm <names>',
      "ask a person before a control is used whose name matches this pattern, such as 'pay|delete'",
    )
    .option(
      '--approval-timeout <time>',
      'how long a question waits for a person; no answer counts as a no (default: 5m)',
      durationMs,
    )
    .option(
      '--notify <url>',
      'POST to this address when a person is needed, and when a run or a call ends',
      webAddress,
    );

export const withModel = (command: Command): Command =>
  command
    .optionsGroup('Model:')
    .option(
      '--model <id>',
      'the model, such as claude-opus-5-6 (default: the default model of the first provider whose API key is set)',
    )
    .option('--effort <level>', 'how hard the model thinks, such as low or high (default: depends on the model)')
    .addOption(
      new Option('--via <cloud>', 'reach the model through this cloud; --model can then be DEPLOYMENT=MODEL').choices(
        cloudNames,
      ),
    )
    .option(
      '--base-url <url>',
      'use the chat-completions server at this address, such as http://localhost:11434/v1; needs --model',
    )
    .option('--no-store', 'ask the provider not to store the conversation, and send all of it with each request');

const withTools = (command: Command): Command =>
  command
    .optionsGroup("The model's tools:")
    .addOption(
      new Option(
        '--route <route>',
        'how the model works: computer uses the mouse and keys, browser adds tools for web pages, code has it write Python, and playwright has it write Playwright code (default: computer)',
      ).choices(routes),
    )
    .option('--pixels-only', 'leave out the tools that read the accessibility tree, open apps and wait for text')
    .option('--javascript', 'on the browser route, let the model run JavaScript in a page')
    .option('--shell', "let the model run commands and edit files, with the apps' rights")
    .option(
      '--unsandboxed',
      'allow --shell and the code and playwright routes where nothing confines them: outside a container, or in a container with one user',
    )
    .addOption(
      new Option(
        '--coordinates <kind>',
        "with --base-url, whether the model points in the screenshot's pixels or on a 1000 by 1000 grid (default: grid)",
      ).choices(['pixels', 'grid']),
    );

/** For a command that can start a desktop, and have a model drive it. */
export const withDriving = (command: Command): Command => withTools(withModel(withDesktop(command)));

export const withRows = (command: Command): Command =>
  command
    .optionsGroup('Rows of data:')
    .option(
      '--key <column>',
      "the column of --data that identifies a row, so that you can correct the file and still resume (default: the row's number)",
    )
    .option('--sheet <name>', 'the sheet to read, if the workbook has several')
    .option('--encoding <name>', "the CSV file's encoding, such as windows-1252 (default: UTF-8)")
    .option(
      '--keep-going',
      "after a row fails, run the flow's recover steps and go on; five failures in a row end the run",
    )
    .option(
      '--retry-row <row>',
      'resume, and enter the row with this key or number although it is uncertain, failed or skipped, or looks like a total or a heading; can be repeated',
      several,
    )
    .option('--skip-row <row>', 'resume, and never enter the row with this key or number; can be repeated', several)
    .addOption(
      new Option(
        '--unsaved <choice>',
        'resume, and retry or skip every row that was entered but may not have been saved',
      ).choices(['retry', 'skip']),
    );
