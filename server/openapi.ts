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

export function describeApi(routes: Route[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const { method, path, summary, consoleOnly, query = {}, takes, gives = noContent, status = 200 } of routes) {
    const template = path.replace(/\{\/\*(\w+)\}/, '/*$1').replaceAll(/[:*](\w+)/g, '{$1}');
    const names = Array.from(template.matchAll(/\{(\w+)\}/g), (match) => match[1]);
    paths[template] = {
      ...paths[template],
      [method]: {
        summary,
        ...(consoleOnly && { description: 'Needs the console token.' }),
        parameters: [
          ...names.map((name) => ({ name, in: 'path', required: true, schema: { type: 'string' } })),
          ...Object.entries(query).map(([name, description]) => ({
            name,
            in: 'query',
            description,
            schema: { type: 'string' },
          })),
        ],
        ...(takes && { requestBody: { required: true, content: content(takes) } }),
        responses: {
          [status]: { description: 'Done', content: content(gives) },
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
    paths: {
      '/healthz': {
        get: {
          summary: 'Whether the desktop takes actions',
          security: [],
          responses: { 200: { description: 'It does' } },
        },
      },
      ...paths,
      '/mcp': {
        post: {
          summary: 'MCP over Streamable HTTP. Its tools/list describes the tools',
          responses: { 200: { description: 'The answer, as server-sent events' }, 202: { description: 'Noted' } },
        },
      },
    },
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } }, responses: { Error: failure } },
  };
}
