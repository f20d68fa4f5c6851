// MCP on the stdio of a container, as a client starts it.
// @module-tag wide
import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { beforeAll, describe, expect, test } from 'vitest';
import { clientOn } from '../server/mcp-client.ts';
import { tempFolder } from '../support/files.ts';
import { buildImage, buildTimeoutMs, engine, engineCommand } from './engine.ts';

describe.skipIf(!engine)('MCP in the image', () => {
  beforeAll(() => buildImage('slim'), buildTimeoutMs);

  test('it saves and runs a flow in the project, holds a request, and ends with its client', async () => {
    const [project, name] = [tempFolder(), `deskhand-test-${randomUUID()}`];
    const flags = ['-i', '--rm', '--name', name, '--cap-add=NET_ADMIN', '--volume', `${project}:/host/project`];
    const guards = ['--hold', 'POST shop.test/pay', '--approval-timeout', '3s'];
    await using mcp = await clientOn(
      new StdioClientTransport({
        command: engine ?? '',
        args: ['run', ...flags, '--add-host=shop.test:127.0.0.1', await buildImage('slim'), 'mcp', ...guards],
        env: process.env as Record<string, string>,
        stderr: 'ignore',
      }),
    );
    await mcp.ok('actions', {
      actions: [
        { type: 'open', command: ['xterm'] },
        { type: 'type', text: 'echo Hello > a.txt\n' },
      ],
    });
    const saved = await mcp.ok('save_flow', { name: 'Greet', expect: '- expect: { file: ~/a.txt, contains: Hello }' });
    expect(saved.text).toContain("deskhand test flows/greet.yaml --hold 'POST shop.test/pay'\n");
    expect(readFileSync(join(project, 'flows/greet.yaml'), 'utf8')).toContain('- open: [xterm]');
    await mcp.ok('reset');
    await mcp.ok('run_flow', { path: 'flows/greet.yaml' });

    // The window comes once the request has had its answer, which is that nobody agreed.
    const pay = "fetch('http://shop.test:8000/pay', { method: 'POST' }).catch(() => {})";
    const open = { type: 'open', command: ['sh', '-c', 'node -e "$0"; exec xterm', pay] };
    expect((await mcp.call('actions', { actions: [open, { type: 'key', keys: 'a' }] })).text).toMatch(
      /^blocked[^]*Action 1 of 2 failed[^]*POST http:\/\/shop\.test:8000\/pay was not sent/,
    );

    // A new desktop has the same guards, and leaves no display, folder or opening in the firewall.
    const traces = 'cat /proc/[0-9]*/comm | grep Xvfb; ls /tmp /tmp/.X11-unix; nft list set inet deskhand ports';
    const before = await engineCommand('exec', name, 'sh', '-c', traces);
    writeFileSync(join(project, 'flows/pay.yaml'), JSON.stringify({ steps: [{ open: open.command }, { key: 'a' }] }));
    expect((await mcp.call('run_flow', { path: 'flows/pay.yaml', newDesktop: true })).text).toMatch(
      /^blocked[^]*POST http:\/\/shop\.test:8000\/pay was not sent[^]*on a new desktop/,
    );
    await expect.poll(() => engineCommand('exec', name, 'sh', '-c', traces)).toBe(before);
    expect(mcp.faults).toEqual([]);
    await mcp.client.close();
    await expect
      .poll(() => engineCommand('ps', '--all', '--quiet', '--filter', `name=${name}`), { interval: 500 })
      .toBe('');
  });
});
