// Describes the public routes, from the schemas that check them.
import { z } from 'zod';
import { version } from '../base/package.ts';
import { errorSchema } from '../protocol/computer.ts';
import { isRaw, noContent, type RawBody, type Route } from './route.ts';

/** A schema's input is its form in JSON, in either direction. */
function content(shape: z.ZodType | RawBody): object {
  if (isRaw(shape)) return { [shape.mediaType]: {} };
  const { $schema: _dialect, ...schema } = z.toJSONSchema(shape, { io: 'input', unrepresentable: 'any' });
  return { 'application/json': { schema } };
}

const parameters = (place: string, meanings: Record<string, string>): object[] =>
  Object.entries(meanings).map(([name, description]) => ({ name, in: place, description, schema: { type: 'string' } }));

export type Described = Omit<Route, 'handle'> & {
  operationId?: string;
  needsNoToken?: boolean;
  /** The console token is refused too. */
  driverOnly?: boolean;
};

export function describeApi(routes: Described[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const { method, path, summary, consoleOnly, takes, gives = noContent, ...more } of routes) {
    const { query = {}, headers = {}, status = 200, otherStatuses = {}, operationId } = more;
    const notes = [more.details, consoleOnly && 'Needs the console token'].filter(Boolean);
    const template = path.replace(/\{\/\*(\w+)\}/, '/*$1').replaceAll(/[:*](\w+)/g, '{$1}');
    const names = Array.from(template.matchAll(/\{(\w+)\}/g), (match) => match[1]);
    paths[template] = {
      ...paths[template],
      [method]: {
        operationId,
        summary,
        ...(notes.length > 0 && { description: `${notes.join('. ')}.` }),
        ...(more.needsNoToken && { security: [] }),
        parameters: [
          ...names.map((name) => ({ name, in: 'path', required: true, schema: { type: 'string' } })),
          ...parameters('query', query),
          ...parameters('header', headers),
        ],
        ...(takes && { requestBody: { required: true, content: content(takes) } }),
        responses: {
          ...Object.fromEntries(
            Object.entries({ [status]: 'Done', ...otherStatuses }).map(([code, description]) => [
              code,
              { description, content: content(gives) },
            ]),
          ),
          default: { $ref: '#/components/responses/Error' },
        },
      },
    };
  }
  const failure = {
    description: 'What went wrong, and the fix',
    content: content(z.object({ error: errorSchema })),
  };
  return {
    openapi: '3.1.0',
    info: { title: 'deskhand', version },
    security: [{ token: [] }],
    paths,
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } }, responses: { Error: failure } },
  };
}
