// Reads a test plan. What it cannot place is an error, as a scenario or a result that is passed over would go untested.
import { faultOf } from '../../base/errors.ts';
import { quote, tidy } from '../../base/text.ts';
import { beside } from '../parse.ts';
import { InvalidFlow, problemAt } from '../source.ts';
import { codeOf, linesOf, type MarkdownLine, textOf } from './markdown.ts';

export const planLimits = { scenarios: 200, steps: 100, results: 30, characters: 20_000 } as const;

const labels = {
  start: /^((starting|start|initial) state|pre-?conditions?|set-?up)$/i,
  steps: /^(test )?steps?$/i,
  expected: /^(expected( results?| outcomes?)?|expect|expectations?)$/i,
  notes: /^(notes?|overview)$/i,
  open: /^open$/i,
  files: /^files$/i,
};

type Label = keyof typeof labels;
type Part = Exclude<Label, 'open' | 'files'>;
type Entry = { text: string; line: number; depth: number; isParent?: boolean };
type Section = Record<Label, Entry[]> & { title: string; line: number; level: number; parts: Set<Label> };

export type Scenario = Record<Part, string[]> & {
  title: string;
  line: number;
  /** Its flow's name, without the ending. */
  name: string;
  open: string[][];
  /** A folder on this machine, whose content each try finds in ~/files. */
  files?: { path: string; line: number };
};

export function labelOf({ source, kind }: Pick<MarkdownLine, 'source' | 'kind'>): [Label, string] | undefined {
  const [, words = '', colon, rest = ''] =
    /^[*_]{0,3}([a-z -]{1,30})[*_]{0,3} ?(?:([:：])[*_]{0,3}(.*))?$/i.exec(source) ?? [];
  const label = (Object.keys(labels) as Label[]).find((each) => labels[each].test(tidy(words)));
  const isSetting = label === 'open' || label === 'files';
  if (!label || kind === 'code' || (!colon && (isSetting || (kind === 'item' && !/^[*_]/.test(source)))))
    return undefined;
  return kind === 'heading' && rest.trim() && !isSetting ? undefined : [label, rest.trim()];
}

/** Numbers do not count, so that a scenario keeps its flow when another is put before it. */
const withoutNumber = (title: string): string =>
  title.replace(/^(scenario\s*[\d.]*\s*[:.–-]|\d+(\.\d+)*[.)]|\d+(\.\d+)+)\s+/i, '');

export function nameOf(title: string): string {
  const words = title
    .normalize('NFC')
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['scenario'];
  return Array.from(words.join('-')).slice(0, 60).join('').replace(/-$/, '');
}

function newSection(title: string, line: number, level: number): Section {
  return { title, line, level, parts: new Set(), start: [], steps: [], expected: [], notes: [], open: [], files: [] };
}

/** An item below another is an entry of its own, which begins with the words of that other. */
function add(entries: Entry[], { source, kind, line, depth }: MarkdownLine, joinsParent: boolean): void {
  const text = kind === 'code' ? `\`${source}\`` : textOf(source);
  const last = entries.at(-1);
  if (!text) return;
  if (last && (kind === 'code' || (kind === 'continues' && (depth > 0 || !/[.!]$/.test(last.text))))) {
    last.text += ` ${text}`;
    return;
  }
  const above = joinsParent && kind === 'item' ? entries.findLast((each) => each.depth < depth) : undefined;
  const parent = above && (above.depth > 0 || above.text.endsWith(':')) ? above : undefined;
  if (parent) parent.isParent = true;
  entries.push({ text: parent ? `${parent.text} ${text}` : text, line, depth });
}

function sectionsOf(lines: MarkdownLine[], report: (line: number, message: string) => void): Section[] {
  let section = newSection('', 1, 0);
  const sections = [section];
  let part: Part = 'notes';
  /** A label within a list holds only for its own item. */
  let inner: { part: Part; depth: number } | undefined;
  for (const each of lines) {
    const { kind, line, depth, source } = each;
    const [label, rest = ''] = labelOf(each) ?? [];
    if (inner && (kind === 'heading' || depth < inner.depth || (kind === 'item' && depth === inner.depth)))
      inner = undefined;
    if (label === 'open' || label === 'files') {
      if (kind === 'item' && (inner?.part ?? part) !== 'notes') add(section[inner?.part ?? part], each, false);
      else section[label].push({ text: codeOf(rest) ?? rest, line, depth });
    } else if (label) {
      if (label === 'steps' && section.parts.has(label))
        report(
          line,
          'This is a second list of steps. Start a scenario with a heading, such as "## Save a note", or join the lists.',
        );
      section.parts.add(label);
      if (kind !== 'heading' && depth > 0 && (kind === 'item' || each.isIndented)) inner = { part: label, depth };
      else [part, inner] = [label, undefined];
      const when = inner && part === 'steps' && label === 'expected' ? `After step ${section.steps.length}: ` : '';
      if (rest) add(section[label], { ...each, source: when + rest, kind: 'paragraph', depth: 0 }, false);
    } else if (kind === 'heading') {
      section = newSection(withoutNumber(tidy(textOf(source).replace(/^([*_]+)(.*)\1$/, '$2'))), line, depth);
      sections.push(section);
      part = 'notes';
    } else add(section[inner?.part ?? part], each, (inner?.part ?? part) === 'expected');
  }
  return sections;
}

const isScenario = ({ parts }: Section): boolean => parts.has('steps') || parts.has('expected');
const texts = (entries: Entry[]): string[] => entries.filter(({ isParent }) => !isParent).map(({ text }) => text);

function faultsOf({ title, steps, expected, start, notes, open }: Scenario): string[] {
  const length = [start, steps, expected, notes].flat().join('').length;
  return [
    !title && 'This scenario has no title. Put a heading above it, such as "## Save a note".',
    open.length === 0 &&
      'Nothing says how the app is opened. Put a line such as "Open: `mousepad`" above the scenarios.',
    steps.length === 0 && `${quote(title)} has no steps. List them under "Steps:".`,
    expected.length === 0 && `${quote(title)} expects nothing. List what must hold under "Expected results:".`,
    steps.length > planLimits.steps && `This scenario has more than ${planLimits.steps} steps. Split it.`,
    expected.length > planLimits.results &&
      `This scenario has more than ${planLimits.results} expected results. Split it.`,
    length > planLimits.characters &&
      `With the plan's notes, this scenario is longer than ${planLimits.characters} characters. Shorten it.`,
  ].filter((fault) => fault !== false);
}

/** `split` makes a command's words. Throws `InvalidFlow`, with every problem that was found. */
export function parsePlan(text: string, file: string, split: (command: string) => string[]): Scenario[] {
  const problems: string[] = [];
  const report = (line: number, message: string): void => void problems.push(problemAt({ file, line }, message));
  const commandOf = ({ text: command, line }: Entry): string[] => {
    const [fault] = /[“”‘]/.test(command)
      ? ['Its quotes are curly. Type straight ones.']
      : faultOf(() => split(command));
    if (fault) report(line, `This is not a valid command. ${fault}`);
    return fault ? [] : split(command);
  };
  const sections = sectionsOf(linesOf(text, file), report);
  const first = sections.findIndex(isScenario);
  const scenarios: Scenario[] = [];
  for (const [at, section] of sections.entries()) {
    const { title, line, level } = section;
    if (!isScenario(section)) {
      const isGroup = (sections[at + 1]?.level ?? 0) > level;
      if (
        first !== -1 &&
        !isGroup &&
        (at > first || (level === sections[first]?.level && section.open.length === 0 && (at > 1 || level > 1)))
      )
        report(line, `${quote(title)} has no "Steps:" and no "Expected results:". Add them, or call it "Notes".`);
      continue;
    }
    // What stands before the first scenario holds for all, and what a group's heading has for those below it.
    const isAbove = (other: Section, index: number): boolean =>
      !isScenario(other) &&
      (sections.slice(index + 1, at + 1).every((each) => each.level > other.level) ||
        (index < first && (sections[index + 1]?.level ?? 0) <= other.level) ||
        (index <= 1 && other.level <= 1));
    const chain = [...sections.slice(0, at).filter(isAbove), section];
    const nearest = (key: 'open' | 'files'): Entry[] => chain.findLast((each) => each[key].length > 0)?.[key] ?? [];
    const [files, surplus] = nearest('files');
    if (surplus) report(surplus.line, 'Files is given twice. Put them all in one folder.');
    if (files?.text === '') report(files.line, 'Files names no folder. Give one, such as `fixtures`.');
    const scenario = {
      title,
      line,
      name: nameOf(title),
      open: nearest('open').map(commandOf),
      files: files && { path: beside(file, files.text), line: files.line },
      start: chain.flatMap(({ start }) => texts(start)),
      steps: texts(section.steps),
      expected: texts(section.expected),
      notes: chain.flatMap(({ notes }) => texts(notes)),
    };
    for (const fault of faultsOf(scenario)) report(line, fault);
    const twin = scenarios.find(({ name }) => name === scenario.name);
    if (twin)
      report(
        line,
        `This scenario and the one at line ${twin.line} would both be ${twin.name}.yaml. Give them different titles.`,
      );
    if (scenarios.push(scenario) <= planLimits.scenarios) continue;
    report(line, `A plan holds at most ${planLimits.scenarios} scenarios. Split it into several plans.`);
    break;
  }
  if (first === -1)
    report(1, 'There is no scenario. Each is a heading, with a list under "Steps:" and one under "Expected results:".');
  if (problems.length > 0) throw new InvalidFlow(problems);
  return scenarios;
}
