// @module-tag wide
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { tempFolder } from '../support/files.ts';
import { startLoginSite } from '../support/site.ts';
import { buildImage, buildTimeoutMs, engine, engineCommand, runInContainer, startContainer } from './engine.ts';

describe.skipIf(!engine)('a home on a volume', () => {
  beforeAll(() => buildImage('full'), buildTimeoutMs);

  test('keeps a Firefox login for a new container, after a stop and after a kill, and refuses a second desktop', async () => {
    using site = await startLoginSite();
    const home = tempFolder();
    const flags = ['--volume', `${home}:/data`];
    const options = { target: 'full', flags, onHostNetwork: true, args: ['--home', '/data'] } as const;
    {
      await using first = await startContainer(options);
      expect(await first.driver.json('POST', '/v1/actions', site.open('/login'))).toMatchObject({ ok: true });
      expect(await runInContainer(['serve', '--home', '/data'], { flags })).toMatchObject({
        exitCode: 2,
        stderr: expect.stringContaining('Another desktop is using the home /data'),
      });
      await engineCommand('stop', first.name);
    }
    const owners = readdirSync(home)
      .filter((name) => name !== 'files')
      .map((name) => statSync(join(home, name)).uid);
    expect(new Set(owners)).toEqual(new Set([statSync(home).uid]));
    for (let start = 0; start < 2; start++) {
      await using next = await startContainer(options);
      expect(await next.driver.json('POST', '/v1/actions', site.open('/account'))).toMatchObject({ ok: true });
    }
    expect(site.visits).toEqual(['session=signed-in', 'session=signed-in']);
  });
});
