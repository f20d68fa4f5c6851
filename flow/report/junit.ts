// JUnit XML, with one test case for each run of a flow, and one for each row of data.
import { join } from 'node:path';
import { speltOut } from '../../base/text.ts';
import type { FlowResult, Results, RowResult } from '../results.ts';
import {
  describeFailure,
  describeHealing,
  describeOutputs,
  stepTitle,
  describeAppEnding,
  flowNote,
  rowNote,
  rowTitle,
  statusWords,
  titleOf,
} from './words.ts';

/** XML has no way to write most control characters, or half a surrogate pair, so they are spelt out. */
function asXml(text: string): string {
  return text
    .replaceAll(/(?![\t\n\r])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, speltOut)
    .replaceAll(/[&<>"\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** CI servers obey a marker such as `[[ATTACHMENT|path]]` wherever it stands, so a space goes between its brackets. */
const escaped = (text: string): string => asXml(text.replaceAll(/\[(?=\[\s*\w+\s*\|)/g, '[ '));

function element(name: string, attributes: Record<string, string | number>, content = ''): string {
  const written = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${escaped(String(value)).replaceAll('\n', '&#10;').replaceAll('\t', '&#9;')}"`,
  );
  return `<${name}${written.join('')}>${content}</${name}>\n`;
}

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

const verdicts = {
  done: undefined,
  failed: 'failure',
  blocked: 'failure',
  error: 'error',
  cancelled: 'error',
  skipped: 'skipped',
};

const rowVerdicts = {
  done: undefined,
  failed: 'failure',
  uncertain: 'failure',
  skipped: 'skipped',
  pending: 'skipped',
};

function properties({ healed, verified }: FlowResult | RowResult): string {
  const all = [
    healed ? element('property', { name: 'healed', value: 'true' }) : '',
    verified === false ? element('property', { name: 'verified', value: 'false' }) : '',
  ].join('');
  return all && element('properties', {}, all);
}

/** Flows that never ran are only skipped, which a CI server would show as a pass. */
const cutOffCase = element(
  'testcase',
  { name: 'The run ends', classname: 'deskhand', time: seconds(0) },
  element('error', { message: 'The run was stopped before every flow had run.', type: 'cancelled' }),
);

function caseElement(name: string, file: string, durationMs: number, content: string): string {
  return element('testcase', { name, classname: file, file, time: seconds(durationMs) }, content);
}

function rowCase(flow: FlowResult, row: RowResult): string {
  const verdict = rowVerdicts[row.status];
  const log = [
    ...(row.read ?? []).map(({ name, value, source }) => `${name} = ${value}${source === 'ocr' ? ' (by OCR)' : ''}`),
    rowNote(row),
  ];
  const attributes = {
    message: rowNote(row) || row.status,
    ...(verdict !== 'skipped' && { type: row.error?.code ?? row.status }),
  };
  const content = [
    properties(row),
    verdict ? element(verdict, attributes) : '',
    element('system-out', {}, escaped(log.join('\n').trim())),
  ];
  return caseElement(`${titleOf(flow)}: ${rowTitle(row)}`, flow.file, row.durationMs ?? 0, content.join(''));
}

function flowCase(flow: FlowResult, out: string): string {
  const { file, status, failures, steps, apps } = flow;
  const verdict = verdicts[status];
  const { code: type = status, message = (flow.lacks && flowNote(flow)) || statusWords[status] } = failures[0] ?? {};
  const log = [
    ...[flowNote(flow) ?? []].flat(),
    ...(flow.healed ?? []).map(describeHealing),
    ...describeOutputs(flow.outputs),
    ...steps.map(
      (step) =>
        `${'  '.repeat(step.depth)}${step.healed && step.status === 'ok' ? 'healed' : step.status} ${[stepTitle(step), ...(step.notes ?? [])].join('  ')}`,
    ),
    ...failures.flatMap(({ notRun = [] }) => notRun.map(({ depth, title }) => `${'  '.repeat(depth)}not run ${title}`)),
    ...apps.map((app) => `\n--- ${app.command.join(' ')}: ${describeAppEnding(app)}\n${app.output}`),
  ];
  // Jenkins and GitLab show the files that are named in this form.
  const attachments = [...failures.map(({ screenshot }) => screenshot), flow.video].flatMap((path) =>
    path ? [`\n[[ATTACHMENT|${escaped(join(out, path))}]]`] : [],
  );
  const attributes = { message: message.split('\n')[0] ?? '', ...(verdict !== 'skipped' && { type }) };
  const content = [
    properties(flow),
    verdict ? element(verdict, attributes, escaped(failures.map(describeFailure).join('\n\n'))) : '',
    element('system-out', {}, escaped(log.join('\n')) + attachments.join('')),
  ];
  return caseElement(titleOf(flow), file, flow.durationMs, `\n${content.join('')}`);
}

/** `out` is the folder that the results' paths are relative to. */
export function junitXml({ flows, startedAt, durationMs }: Results, out: string): string {
  const all = flows.flatMap(({ status, rows = [] }) => [
    verdicts[status],
    ...rows.map((row) => rowVerdicts[row.status]),
  ]);
  const isCutOff = flows.some(({ status, lacks }) => status === 'skipped' && !lacks) && !all.includes('error');
  if (isCutOff) all.push('error');
  const count = (verdict: string): number => all.filter((each) => each === verdict).length;
  const totals = {
    name: 'deskhand',
    tests: all.length,
    failures: count('failure'),
    errors: count('error'),
    time: seconds(durationMs),
  };
  const cases = flows
    .flatMap((flow) => [flowCase(flow, out), ...(flow.rows ?? []).map((row) => rowCase(flow, row))])
    .join('');
  const suite = element(
    'testsuite',
    { ...totals, skipped: count('skipped'), timestamp: startedAt.slice(0, 19) },
    `\n${cases}${isCutOff ? cutOffCase : ''}`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', totals, `\n${suite}`)}`;
}
