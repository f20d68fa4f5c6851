import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Space } from '../../agent/space.ts';
import { actionSchema } from '../../protocol/actions.ts';
import type { PlainSchema } from '../../server/mcp/schema.ts';
import { connectionTo } from '../../server/mcp/server.ts';
import { imageLimits } from '../../server/mcp/session.ts';
import { clientOn } from './mcp-client.ts';

/** With a desktop that never finishes starting. */
async function connect() {
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  await connectionTo(new Promise(() => undefined), '.').server.connect(ours);
  return clientOn(theirs);
}

async function listTools() {
  await using mcp = await connect();
  return JSON.stringify(await mcp.client.listTools());
}

test("a call that waits reports progress, and so outlasts the client's waiter", async () => {
  await using mcp = await connect();
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [onprogress, onFailure] = [vi.fn(), vi.fn()];
  const options = { onprogress, timeout: 15_000, resetTimeoutOnProgress: true };
  mcp.client.callTool({ name: 'screenshot' }, undefined, options).catch(onFailure);
  await vi.advanceTimersByTimeAsync(35_000);
  expect(onprogress.mock.calls).toEqual([1, 2, 3].map((progress) => [{ progress }]));
  expect(onFailure).not.toHaveBeenCalled();
});

test('the tools are listed before the desktop is up, in under 12 kB', async () => {
  const listing = await listTools();
  expect(Buffer.byteLength(listing)).toBeLessThan(12_000);
  expect(JSON.parse(listing).tools.map(({ name }: { name: string }) => name)).toEqual([
    'screenshot',
    'actions',
    'snapshot',
    'act',
    'save_flow',
    'run_flow',
    'reset',
  ]);
});

test('every schema node has one type, and only keywords that all clients take', async () => {
  const check = (node: PlainSchema): void => {
    const {
      type,
      description: _text,
      enum: values,
      items,
      properties,
      required = [],
      additionalProperties,
      ...rest
    } = node;
    expect(rest).toEqual({});
    expect(type).toMatch(values ? /^string$/ : /^(object|array|string|number|integer|boolean)$/);
    expect(items !== undefined).toBe(type === 'array');
    expect(Object.keys(properties ?? {})).toEqual(expect.arrayContaining(required));
    for (const inner of [items, additionalProperties, ...Object.values(properties ?? {})]) if (inner) check(inner);
  };
  for (const { inputSchema } of JSON.parse(await listTools()).tools) check(inputSchema);
});

test('the batch offers every kind of action, and every field', async () => {
  const { properties } = JSON.parse(await listTools()).tools[1].inputSchema.properties.actions.items;
  expect(properties.type.enum).toEqual(actionSchema.options.map(({ shape }) => shape.type.value));
  expect(new Set(Object.keys(properties))).toEqual(
    new Set(actionSchema.options.flatMap(({ shape }) => Object.keys(shape))),
  );
  expect(properties.type.description).toContain('key(keys, repeat?, holdMs?)');
});

test('a place in a message comes back as the client gave it', async () => {
  const sizes = fc.record({ width: fc.integer({ min: 800, max: 3840 }), height: fc.integer({ min: 600, max: 2160 }) });
  await fc.assert(
    fc.property(sizes, fc.nat(), fc.nat(), (screen, a, b) => {
      const space = new Space(screen, { imageLimits, coordinates: 'pixels' });
      const { width, height } = space.pictureSize;
      expect(Math.max(width, height, Math.ceil(width / 28) * Math.ceil(height / 28))).toBeLessThanOrEqual(1568);
      const given = { x: a % width, y: b % height };
      expect(space.placeOf(space.pointToScreen(given))).toBe(`(${given.x}, ${given.y})`);
    }),
    { seed: 1 },
  );
});
