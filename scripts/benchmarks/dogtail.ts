// A row of two fills and a click by name, beside dogtail on the same display and in the same app.
import { packagePath } from '../../base/package.ts';
import { poll, sleep } from '../../base/poll.ts';
import { comparison, figure, type Row, timeMs } from './figures.ts';

const rounds = 5;
const rowsPerRound = 20;

export async function* dogtail(): AsyncGenerator<Row> {
  // Like dogtail, it runs in the script's own process. The compiled code is what users install.
  const { launch } = (await import(packagePath('dist/index.js'))) as typeof import('../../index.ts');
  await using desktop = await launch();
  await desktop.open(['/usr/bin/python3', '-B', packagePath('test/fixtures/row-gtk.py'), 'rows.txt']);
  const times = { ours: [] as number[], zero: [] as number[], defaults: [] as number[] };
  const wrong = { ours: 0, zero: 0, defaults: 0 };
  let made = 0;

  async function enter(who: keyof typeof times, count: number): Promise<void> {
    const rows = Array.from({ length: count }, () => [`INV-${1000 + ++made}`, `${100 + made}.50`] as const);
    await desktop.writeFile('rows.txt', '');
    if (who === 'ours') {
      for (const [code, amount] of rows) {
        const ms = await timeMs(async () => {
          await desktop.getByLabel('Code').fill(code);
          await desktop.getByLabel('Amount').fill(amount);
          await desktop.getByRole('button', { name: 'Save' }).click();
        });
        times.ours.push(ms);
      }
    } else {
      const script = packagePath('scripts/benchmarks/dogtail-rows.py');
      const { code, stdout, output } = await desktop.exec([
        '/usr/bin/python3',
        '-B',
        script,
        who,
        JSON.stringify(rows),
      ]);
      if (code !== 0) throw new Error(output);
      times[who].push(...stdout.trim().split('\n').map(Number));
    }
    const saved = async (): Promise<string[]> => String(await desktop.readFile('rows.txt')).split('\n');
    await poll(async () => (await saved()).length > count, { timeoutMs: 2000 });
    const lines = await saved();
    wrong[who] += rows.filter((row, index) => lines[index] !== row.join()).length;
  }

  for (let round = 0; round < rounds; round++) {
    await enter('ours', rowsPerRound);
    await enter('zero', rowsPerRound);
    await enter('defaults', 1);
    // What dogtail's input has drawn looks like something that moves by itself, until it has been still for a while.
    await sleep(2000);
  }
  yield comparison('A row, against dogtail with its defaults', times.ours, times.defaults, 30);
  const ratio = comparison('A row, against dogtail with no delays', times.ours, times.zero, 1 / 3);
  yield { ...ratio, target: 'at most 3 times as long' };
  yield figure(`Wrong rows of ${times.ours.length}`, wrong.ours, '', { most: 0 });
  yield figure(`Wrong rows of ${times.zero.length}, by dogtail with no delays`, wrong.zero, '');
}
