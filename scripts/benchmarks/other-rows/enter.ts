// Replays a flow with the real command, and gives what that says of each row.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../../base/package.ts';
import { type FlowResult, resultsSchema } from '../../../flow/results.ts';
import type { Stage } from './stage.ts';
import type { DataRow, Values } from './task.ts';

/** `stop` is why it did not pass. */
export type Claim = { row: DataRow; stop?: string };

/** `isRefused`: the command would not begin, and no other rows would change that. */
export type Entered = { claims: Claim[]; isRefused: boolean };

async function test(flow: string, stage: Stage, args: string[]): Promise<{ result?: FlowResult; stop?: string }> {
  const { folder: cwd, home } = stage;
  const command = [
    packagePath('cli/main.ts'),
    'test',
    flow,
    '--port',
    '0',
    '--out',
    'out',
    ...(home ? ['--home', home] : []),
    ...args,
  ];
  const { exitCode, all } = await execa(process.execPath, command, { cwd, stdin: 'ignore', reject: false, all: true });
  writeFileSync(join(cwd, 'output.txt'), all);
  const report = join(cwd, 'out/results.json');
  const result = existsSync(report)
    ? resultsSchema.parse(JSON.parse(readFileSync(report, 'utf8'))).flows[0]
    : undefined;
  if (exitCode === 0) return { result };
  const [failure] = result?.failures ?? [];
  return { result, stop: failure ? `line ${failure.line}, ${failure.title}: ${failure.message}` : all.trim() };
}

export async function enterOne(flow: string, stage: Stage, row: DataRow, given: Values): Promise<Entered> {
  const args = Object.entries(given).flatMap(([name, value]) => ['--var', `${name}=${value}`]);
  const { result, stop } = await test(flow, stage, args);
  return { claims: [{ row, stop }], isRefused: !result };
}

/** Rows that the run did not reach get no claim. */
export async function enterAll(flow: string, stage: Stage, rows: DataRow[]): Promise<Entered> {
  const table = [Object.keys(rows[0]?.values ?? {}), ...rows.map(({ values }) => Object.values(values))];
  const lines = table.map((cells) => `${cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(',')}\n`);
  writeFileSync(join(stage.folder, 'rows.csv'), lines.join(''));
  const { result, stop } = await test(flow, stage, ['--data', 'rows.csv']);
  const claims = rows.flatMap((row, at): Claim[] => {
    const status = result?.rows?.[at]?.status ?? 'pending';
    if (status === 'done') return [{ row }];
    if (status === 'pending' && at > 0) return [];
    return [{ row, stop: status === 'uncertain' ? 'It is left as uncertain.' : (stop ?? `It is ${status}.`) }];
  });
  return { claims, isRefused: !result };
}
