// Timing, and the rows that the benchmark prints.
export type Summary = { median: number; p95: number; samples: number };

export type Row = {
  work: string;
  unit: string;
  ours: Summary;
  baseline?: Summary;
  /** How many times as fast as the baseline ours is, by their medians. */
  ratio?: number;
  target?: string;
  met?: boolean;
};

export function summarise(values: number[]): Summary {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (share: number): number => sorted[Math.ceil(share * sorted.length) - 1] ?? Number.NaN;
  return { median: at(0.5), p95: at(0.95), samples: values.length };
}

export async function timeMs(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Times of ours and a baseline, with the least ratio that is aimed for, if there is one. */
export function comparison(work: string, oursMs: number[], baselineMs: number[], leastRatio?: number): Row {
  const [ours, baseline] = [summarise(oursMs), summarise(baselineMs)];
  const ratio = baseline.median / ours.median;
  const goal = leastRatio === undefined ? {} : { target: `ratio >= ${leastRatio}`, met: ratio >= leastRatio };
  return { work, unit: 'ms', ours, baseline, ratio, ...goal };
}

export function figure(work: string, value: number, unit: string, goal: { least?: number; most?: number } = {}): Row {
  const { least = -Infinity, most = Infinity } = goal;
  const target = [goal.least !== undefined && `>= ${least}`, goal.most !== undefined && `<= ${most}`]
    .filter(Boolean)
    .join(', ');
  return { work, unit, ours: summarise([value]), ...(target && { target, met: value >= least && value <= most }) };
}

/** Memory rises and falls with garbage collection, so this sets the last quarter's median against the second's. */
export function flatness(work: string, samplesMb: number[]): Row {
  const quarter = Math.ceil(samplesMb.length / 4);
  const [baseline, ours] = [summarise(samplesMb.slice(quarter, 2 * quarter)), summarise(samplesMb.slice(-quarter))];
  return { work, unit: 'MB', ours, baseline, target: 'grows <= 10%', met: ours.median <= baseline.median * 1.1 };
}

export function formatRow({ work, unit, ours, baseline, ratio, target, met }: Row): string {
  const number = (value: number): string => value.toLocaleString('en', { maximumFractionDigits: value < 100 ? 1 : 0 });
  const show = ({ median, p95, samples }: Summary): string =>
    `${number(median)} ${unit}${samples > 1 ? ` (p95 ${number(p95)}, n ${samples})` : ''}`;
  return [
    work.padEnd(52),
    show(ours).padEnd(30),
    (baseline ? show(baseline) : '').padEnd(32),
    (ratio ? `${number(ratio)}x` : '').padEnd(7),
    target ? `${met ? 'met' : 'MISSED'}: ${target}` : '',
  ]
    .join(' ')
    .trimEnd();
}
