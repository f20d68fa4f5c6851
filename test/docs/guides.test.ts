// Each guide, followed from top to bottom in one shell, and judged by what its app has stored.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFailed, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { elementsOf } from '../../scripts/benchmarks/other-rows/xml.ts';
import { call, replies } from '../agent/calls.ts';
import { buttonIn, launchBrowser, newTab, untilConnected, untilText } from '../console/browser.ts';
import { freePorts } from '../deploy/tools.ts';
import { buildImage, buildTimeoutMs, engine, engineCommand } from '../image/engine.ts';
import { startModelServer } from '../providers/index.ts';
import { root } from '../support/files.ts';
import { guide } from './guide.ts';
import { done, key, type } from './moves.ts';
import { pages } from './pages.ts';
import { reader } from './shell.ts';

/** A line that ends with `# exits with 1` must do so. Under `bash -e`, any other must succeed. */
const withExpectedExits = (code: string) =>
  code.replaceAll(/^(.*?) +# exits with (\d+)$/gm, 'code=0; $1 || code=$$?; [ $$code = $2 ]');

/** `own` replaces the ports and names that another test, or this machine, may be using. */
function readerOf(name: string, own = (text: string) => text) {
  const { files, commands, shown } = guide(name);
  const user = reader(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, own(text)])));
  onTestFailed(() => console.error(user.saidSoFar()));
  const code = withExpectedExits(own(commands.join('')));
  const follow = async (env?: Record<string, string | undefined>) => {
    const said = await user.paste(`trap 'kill $(jobs -p) 2>/dev/null || :; wait' EXIT\n${code}`, env);
    for (const line of shown) expect(said).toMatch(line);
  };
  return { ...user, files, commands, follow };
}

function bookings(xml: string) {
  const payees = new Map(elementsOf(xml, 'pay').map((payee) => [payee.key, payee.name]));
  return elementsOf(xml, 'ope').map(({ wording, amount, payee }) => [wording, Number(amount), payees.get(payee)]);
}

test('every guide has a test here', () => {
  expect(pages.filter((page) => page.startsWith('docs/guides/')).toSorted()).toEqual(
    ['calling', 'ci', 'spreadsheet', 'supervising'].map((name) => `docs/guides/${name}.md`),
  );
});

test('spreadsheet: a typo stops the run, and after the resume each row is booked once', async () => {
  const { follow, read } = readerOf('spreadsheet');
  await follow();
  expect(bookings(read('files/books.xhb'))).toEqual([
    ['R-101', -42.5, 'Cedar Paper'],
    ['R-102', -118, 'Delta Glass'],
    ['R-103', -7.05, 'Northwind Cargo'],
  ]);
  expect(read('results/results.csv').match(/R-10\d,done/g)).toHaveLength(3);
});

test('calling: two expenses are booked, and a repeated key adds nothing', async () => {
  const port = String(await freePorts(1));
  const { follow, read, cwd } = readerOf('calling', (text) => text.replaceAll('8081', port));
  await follow();
  expect(bookings(read('files/books.xhb'))).toEqual([
    ['R-101', -42.5, undefined],
    ['R-102', -118, undefined],
  ]);
  expect(existsSync(join(cwd, 'flows/_calls'))).toBe(true);
});

test('supervising: a person takes over and approves, and the saved flow repeats the task', async () => {
  const { follow, read, cwd, saidSoFar } = readerOf('supervising');
  await using model = await startModelServer('anthropic', [
    replies(type('Call Acme on ')),
    replies(call('ask_person', { reason: 'Please type the phone number.' })),
    replies(key('ctrl+s')),
    replies(key('ctrl+a'), type('~/files/Acme.txt'), key('Enter')),
    done,
  ]);
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());

  const typeNumber = async (nthLink: number, number: string) => {
    const link = () => [...new Set(saidSoFar().match(/http:\S+#token=\S+(?=\s)/g))][nthLink];
    await expect.poll(link, { timeout: 60_000 }).toBeDefined();
    const page = await newTab(browser, link() ?? '');
    await page.goto(link() ?? '');
    await untilConnected(page);
    await untilText(page, '.approval', 'Please type the phone number.');
    await page.locator('.approval').getByRole('button', { name: 'Take over' }).click();
    await untilText(page, '#screen-hint', 'Your keys go to the desktop');
    await page.keyboard.type(number);
    await buttonIn(page, 'Hand back').click();
    return page;
  };
  const supervise = async () => {
    const page = await typeNumber(0, '555-0142');
    await buttonIn(page, 'Approve').waitFor();
    expect(existsSync(join(cwd, 'files/Acme.txt'))).toBe(false);
    await buttonIn(page, 'Approve').click();
    const replay = await typeNumber(1, '555-0199');
    await untilText(replay, '.approval', 'Approve the next step');
    await replay.getByLabel('Your answer').fill('yes');
    await replay.locator('.approval').getByRole('button', { name: 'Answer' }).click();
  };
  await Promise.all([follow(model.env), supervise()]);
  expect([read('files/Acme.txt'), read('files/Globex.txt')]).toEqual([
    'Call Acme on 555-0142',
    'Call Globex on 555-0199',
  ]);
  expect([read('reminder.yaml').includes('555'), model.violations]).toEqual([false, []]);
});

describe.skipIf(!engine)('in the image', { timeout: buildTimeoutMs }, () => {
  test('ci: an app is added to the image and tested, by the commands that the workflow has', async () => {
    const name = `deskhand-test-desk-${process.pid}`;
    onTestFinished(() => void engineCommand('rm', '--force', name).catch(() => undefined));
    const { follow, read, command, files, commands } = readerOf('ci', (text) =>
      text
        .replaceAll(/\bdesk\b/g, name)
        .replaceAll('my-tests', 'deskhand-test:guide')
        .replace(':8080:8080', '::8080'),
    );
    // All tests share one build of the base image, under a name of their own.
    command(
      'docker',
      `[[ $* == "build --target slim --tag deskhand:slim $DESKHAND_SOURCE" ]] && exit
      [[ $1 == build ]] && set -- build $DESKHAND_BUILD_FLAGS --build-arg BASE=${await buildImage('slim')} "\${@:2}"
      PATH=$ENGINE_PATH exec ${engine} "$@"`,
    );
    const { PATH, ...env } = process.env;
    await follow({ ...env, ENGINE_PATH: PATH, DESKHAND_SOURCE: root });
    const [kept] = JSON.parse(read('results/results.json')).flows[0].kept;
    expect(read(`results/${kept}`).trimEnd()).toBe('Zoë paid €5');
    expect(read('results/junit.xml')).toContain('Save a note');

    const steps: { run?: string }[] = parse(files['.github/workflows/desktop-tests.yml'] ?? '').jobs.flows.steps;
    expect(steps.flatMap(({ run }) => run ?? [])).toEqual(commands.join('').split('\n').slice(0, 3));
  });
});
