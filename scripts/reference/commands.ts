import type { Command, Option } from 'commander';
import { exampleHeading, program, timeNote } from '../../cli/program.ts';
import { all, code, either, link, page, sentence, table } from './markdown.ts';

const groupsOf = ({ options }: Command): Map<string, Option[]> =>
  Map.groupBy(options, ({ helpGroupHeading = 'Options:' }) => helpGroupHeading.slice(0, -1));

const usersOf = (group: string): Command[] => program.commands.filter((command) => groupsOf(command).has(group));
const isShared = (group: string): boolean => group !== 'Options' && usersOf(group).length > 1;

function optionTable(heading: string, options: Option[] = []): string {
  const rows = options.map(({ flags, description, mandatory, argChoices, envVar }) => {
    const [, meaning = description, usual = envVar ?? ''] = /^(.*) \(default: (.*)\)$/.exec(description) ?? [];
    const choices = argChoices ? ` Give ${either(argChoices.map(code))}.` : '';
    return [code(flags), sentence(meaning) + choices, mandatory ? 'required' : envVar ? code(usual) : usual];
  });
  return table([heading, 'Meaning', 'Default'], rows);
}

function section(command: Command): string[] {
  const [about = '', example] = command.description().split(exampleHeading);
  const groups = [...groupsOf(command)];
  const shared = groups.flatMap(([group]) => (isShared(group) ? link(group, group) : []));
  return [
    `## ${command.name()}`,
    code(`deskhand ${command.name()} ${command.usage()}`),
    sentence(about),
    `\`\`\`sh\n${example}\n\`\`\``,
    ...groups.map(([group, options]) =>
      isShared(group) ? '' : optionTable(group === 'Options' ? 'Option' : group, options),
    ),
    shared.length > 0 ? `It also takes the shared options under ${all(shared)}.` : '',
  ];
}

export function commandsPage(): string {
  const shared = new Map(
    program.commands.flatMap((command) => [...groupsOf(command)]).filter(([group]) => isShared(group)),
  );
  return page('Commands', 'cli/program.ts and cli/options.ts', [
    'This page lists every command and option, as `deskhand COMMAND --help` does. Results go to stdout, and progress goes to stderr. [Exit codes](../reference.md#exit-codes) and [environment variables](../reference.md#variables) are listed separately.',
    table(
      ['Command', 'Use it to'],
      program.commands.map((command) => [link(command.name()), command.summary()]),
    ),
    sentence(timeNote),
    ...program.commands.flatMap(section),
    '## Shared options',
    ...[...shared].flatMap(([group, options]) => [
      `### ${group}`,
      `For ${all(usersOf(group).map((command) => link(command.name())))}.`,
      optionTable('Option', options),
    ]),
  ]);
}
