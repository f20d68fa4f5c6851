// Every scenario in every toolkit, judged by what the app stored. It writes the manual's table of the results.
import { readFileSync, writeFileSync } from 'node:fs';
import { packagePath } from '../../base/package.ts';
import { type App, apps, scenariosOf } from '../../test/toolkits/apps.ts';
import type { Outcome } from '../../test/toolkits/outcome.ts';
import { scenarios } from '../../test/toolkits/scenarios.ts';
import { Bench } from '../../test/toolkits/suite.ts';
import { figure, type Row } from './figures.ts';

type Cell = Outcome & { app: App; kind: string; name: string };

const desktopsAtOnce = 2;

async function runAll(app: App): Promise<Cell[]> {
  const bench = await Bench.start(app);
  const cells: Cell[] = [];
  try {
    for (const scenario of scenariosOf(app))
      cells.push({ ...(await bench.run(scenario)), app, kind: scenario.kind, name: scenario.name });
  } finally {
    await bench.close();
  }
  return cells;
}

function tableOf(cells: Cell[]): string {
  const kinds = [...new Set(scenarios.map(({ kind }) => kind))];
  const line = (texts: string[]): string => `| ${texts.join(' | ')} |\n`;
  const rows = Object.values(apps).map((app) => {
    const own = cells.filter((cell) => cell.app === app);
    const wrong = own.filter(({ verdict }) => verdict !== 'right');
    const notes = wrong.map(
      ({ kind, name, verdict }) => `${kind}: ${name}${verdict === 'stopped' ? '' : ` (**${verdict}**)`}`,
    );
    const untried = kinds.filter((kind) => !own.some((cell) => cell.kind === kind));
    return line([app.title, `${own.length - wrong.length} of ${own.length}`, notes.join('. '), untried.join(', ')]);
  });
  return `${line(['Toolkit', 'Right', 'Stops with an error at', 'Not tried'])}|---|---|---|---|\n${rows.join('')}`;
}

export async function* toolkits(): AsyncGenerator<Row> {
  const [waiting, cells] = [Object.values(apps), [] as Cell[]];
  const work = async (): Promise<void> => {
    for (let app = waiting.shift(); app; app = waiting.shift()) cells.push(...(await runAll(app)));
  };
  await Promise.all(Array.from({ length: desktopsAtOnce }, work));
  for (const { app, kind, name, verdict, detail } of cells)
    if (verdict !== 'right') console.error(`${app.title}, ${kind}, ${name}: ${verdict}. ${detail}`);
  const manual = packagePath('docs/testing.md');
  writeFileSync(
    manual,
    readFileSync(manual, 'utf8').replace(/^\| Toolkit \| Right \|.*\n(\|.*\n)+/m, () => tableOf(cells)),
  );
  const count = (verdict: Outcome['verdict']): number => cells.filter((cell) => cell.verdict === verdict).length;
  yield figure(`Scenarios that are right, of ${cells.length}`, (100 * count('right')) / cells.length, '%', {
    least: 95,
  });
  yield figure('Wrong passes', count('wrong pass'), '', { most: 0 });
  yield figure('Wrong clicks', count('wrong click'), '', { most: 0 });
}
