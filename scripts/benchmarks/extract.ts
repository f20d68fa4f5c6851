// Extracting long tables beside a pyatspi walk of their cells, and every hard table in every app.
import { type Desktop, launch } from '../../index.ts';
import { judgeTable, parts, tableApps, tryTable } from '../../test/toolkits/tables.ts';
import { comparison, figure, type Row, summarise, timeMs } from './figures.ts';

type AppName = keyof typeof tableApps;

const [few, many, rounds] = [500, 5000, 3];
const walkLimitMs = 600_000;

async function extractMs(desktop: Desktop, app: AppName, count: number): Promise<number> {
  await tableApps[app].show(desktop, `long ${count}`);
  const table = desktop.getByLabel('Parts');
  await table.read();
  return timeMs(async () => {
    const { verdict, detail } = await judgeTable({ holds: parts(count) }, () => table.extract());
    if (verdict !== 'right') throw new Error(`${app}, ${count} rows: ${detail}`);
  });
}

async function walkMs(desktop: Desktop): Promise<number> {
  const argv = ['/usr/bin/python3', `${import.meta.dirname}/pyatspi-walk.py`, 'Parts'];
  const { code, stdout, output } = await desktop.query('exec', { argv, timeoutMs: walkLimitMs });
  if (code !== 0) throw new Error(`The pyatspi walk failed: ${output}`);
  return Number(stdout);
}

export async function* extract(): AsyncGenerator<Row> {
  for (const app of ['qt6', 'firefox', 'chromium'] as const) {
    await using desktop = await launch({ timeout: 60_000 });
    const [short, long, walks]: [number[], number[], number[]] = [[], [], []];
    for (let round = 0; round < rounds; round++) {
      await desktop.reset();
      short.push(await extractMs(desktop, app, few));
      await desktop.reset();
      long.push(await extractMs(desktop, app, many));
      walks.push(await walkMs(desktop));
    }
    yield comparison(`Extract of ${many} rows in ${app}, against pyatspi`, long, walks, 10);
    yield figure(`Extract of ${few} rows in ${app}`, summarise(short).median, 'ms');
    const share = summarise(long).median / many / (summarise(short).median / few);
    yield figure(`Time per row at ${many}, as a share of that at ${few}`, 100 * share, '%', { least: 80, most: 120 });
  }
}

export async function* tables(): AsyncGenerator<Row> {
  const verdicts: string[] = [];
  for (const [app, { cases }] of Object.entries(tableApps)) {
    await using desktop = await launch();
    for (const tried of cases) {
      const { verdict, detail } = await tryTable(desktop, app as AppName, tried);
      verdicts.push(verdict);
      if (verdict !== 'right') console.error(`${app}, ${tried.about}: ${verdict}. ${detail}`);
    }
  }
  const count = (wanted: string): number => verdicts.filter((verdict) => verdict === wanted).length;
  yield figure(`Hard tables that are right, of ${verdicts.length}`, count('right'), '', { least: verdicts.length });
  yield figure('Wrong passes', count('wrong pass'), '', { most: 0 });
}
