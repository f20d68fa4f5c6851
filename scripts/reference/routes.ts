import { publicApi } from '../../server/handler.ts';
import type { Described } from '../../server/openapi.ts';
import { isRaw } from '../../server/route.ts';
import { directRoutes, socketRoutes } from '../../server/routes/direct.ts';
import { code, fieldTable, jsonSchemaOf, link, page, sentence, table } from './markdown.ts';

const routes: Described[] = [...publicApi, ...Object.values(directRoutes), ...Object.values(socketRoutes)];

const titleOf = ({ method, path }: Described): string =>
  `${method.toUpperCase()} ${path.replace(/\{?\/\*path\}?/, '/:path')}`;

function tokenOf({ needsNoToken, admitsCallers, consoleOnly, driverOnly }: Described): string {
  if (needsNoToken) return 'none';
  if (admitsCallers) return 'driving, console or call';
  return consoleOnly ? 'console' : driverOnly ? 'driving' : 'driving or console';
}

const meanings = (heading: string, given: Record<string, string> = {}): string =>
  table(
    [heading, 'Meaning'],
    Object.entries(given).map(([name, meaning]) => [code(name), sentence(meaning)]),
  );

/** An answer that several routes give is listed with the first of them. */
function answerOf(route: Described): string {
  const { gives } = route;
  if (!gives) return '';
  if (isRaw(gives)) return `The answer is ${code(gives.mediaType)}.`;
  const first = routes.find((other) => other.gives === gives) ?? route;
  if (first !== route) return `The answer has the same fields as that of ${link(titleOf(first))}.`;
  return fieldTable('Field of the answer', { ...jsonSchemaOf(gives), required: [] });
}

function section(route: Described): string[] {
  const { summary, details, takes, status } = route;
  const about = [
    summary,
    details,
    status && `On success the status is ${status}`,
    route.private && 'While a person has control, only the console token can use this route',
  ];
  return [
    `## ${titleOf(route)}`,
    about.flatMap((text) => (text ? sentence(text) : [])).join(' '),
    `Token: ${tokenOf(route)}.`,
    meanings('Query parameter', route.query),
    meanings('Header', route.headers),
    !takes
      ? ''
      : isRaw(takes)
        ? `The body is ${code(takes.mediaType)}.`
        : fieldTable('Field of the body', jsonSchemaOf(takes)),
    answerOf(route),
    meanings('Other status', route.otherStatuses),
  ];
}

export function routesPage(): string {
  return page('HTTP routes', 'the declarations in server/routes/', [
    'A desktop serves these routes on its one port. Send a token as `Authorization: Bearer TOKEN`. The driving token is `DESKHAND_TOKEN`, the console token is `DESKHAND_CONSOLE_TOKEN`, and the call token is `DESKHAND_CALL_TOKEN`. The [rules for all routes](../reference.md#http) cover errors and limits, and have an example.',
    table(
      ['Route', 'Use it to', 'Token'],
      routes.map((route) => [link(titleOf(route)), sentence(route.summary), tokenOf(route)]),
    ),
    ...routes.flatMap(section),
  ]);
}
