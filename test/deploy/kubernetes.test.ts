import { once } from 'node:events';
import { chmodSync, cpSync, existsSync, globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import type { Results } from '../../flow/results.ts';
import { project } from '../flow/project.ts';
import { buildImage, buildTimeoutMs, isPodman } from '../image/engine.ts';
import { type ModelServer, startModelServer } from '../providers/index.ts';
import { clientOf } from '../support/cli.ts';
import { readIfThere, root, tempFolder } from '../support/files.ts';
import { type Cluster, clusterPrograms, type Pod, startCluster } from './cluster.ts';
import { loopbackAddress, play } from './play.ts';
import { orderFlow, orderOf, orderPath } from './service.ts';
import { cannotTest, freePorts } from './tools.ts';

const deploy = tempFolder();
const podCounts = { files: 1, flows: 2, rows: 2, desktop: 2, task: 1, service: 1 };
type Job = keyof typeof podCounts;
const pods = {} as Record<Job, [Pod, Pod]>;
let cluster: Cluster;
let withoutTokens: unknown;

function edit(file: string, from: RegExp, to: string) {
  const text = readFileSync(join(deploy, file), 'utf8');
  expect(text).toMatch(from);
  writeFileSync(join(deploy, file), text.replace(from, to));
}

const apply = (name: string) => cluster.kubectl(['apply', '--warnings-as-errors', '--kustomize', join(deploy, name)]);
const tokens = () => parseEnv(readFileSync(join(deploy, 'namespace/tokens.env'), 'utf8'));

async function disturb() {
  // A pod's phase is the kubelet's to report.
  const end = ({ metadata: { name } }: Pod, phase: string) =>
    cluster.kubectl(['patch', 'pod', name, '--subresource=status', `--patch={"status":{"phase":"${phase}"}}`]);
  for (const [pod] of [pods.flows, pods.rows]) {
    const { name } = pod.metadata;
    const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name } };
    await cluster.kubectl(['create', `--raw=/api/v1/namespaces/deskhand/pods/${name}/eviction`, '-f-'], eviction);
    await end(pod, 'Failed');
  }
  await end(pods.desktop[0], 'Succeeded');
}

describe.skipIf(cannotTest('Kubernetes', clusterPrograms))('Kubernetes', () => {
  beforeAll(async () => {
    cpSync(join(root, 'deploy'), deploy, { recursive: true, filter: (path) => !path.endsWith('tokens.env') });
    for (const file of ['flows/job.yaml', 'rows/job.yaml']) edit(file, /completions: 4/, 'completions: 2');
    edit('desktops/job.yaml', /idle-timeout=30m/, 'idle-timeout=4s');
    cluster = await startCluster();
    withoutTokens = await apply('namespace').catch((error: Error) => error.message);
    await execa(join(deploy, 'new-tokens'));
    await apply('namespace');
    await Promise.all(['files', 'flows', 'rows', 'desktops', 'task', 'service'].map(apply));
    for (const job of Object.keys(podCounts) as Job[]) {
      const label = job === 'service' ? 'deskhand-role=service' : `job-name=${job}`;
      const made = async () => (pods[job] = (await cluster.podsWith(label)) as [Pod, Pod]).length;
      await vi.waitFor(async () => expect(await made(), job).toBe(podCounts[job]), { interval: 300, timeout: 60_000 });
    }
    // The controller takes 10 s to replace a pod, so the last test sees what came of this.
    await disturb();
  });
  afterAll(() => cluster?.close());

  test('no token exists until one is made', () => {
    expect(withoutTokens).toMatch(/tokens\.env: no such file/);
    expect(tokens().DESKHAND_TOKEN).toMatch(/^[0-9a-f]{48}$/);
  });

  test('a file that lacks the call token gains it, and no token is ever replaced', async () => {
    const copy = tempFolder();
    cpSync(deploy, copy, { recursive: true });
    const file = join(copy, 'namespace/tokens.env');
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll(/\nDESKHAND_CALL.*|\n$/g, ''));
    await execa(join(copy, 'new-tokens'));
    await expect(execa(join(copy, 'new-tokens'))).rejects.toThrow('delete it first');
    expect(parseEnv(readFileSync(file, 'utf8'))).toEqual({
      ...tokens(),
      DESKHAND_CALL_TOKEN: expect.stringMatching(/^[0-9a-f]{48}$/),
      DESKHAND_CALL_TOKEN_HASH: expect.stringMatching(/^sha256:/),
    });
  });

  test('the namespace has admitted every pod, and refuses one that keeps its capabilities', async () => {
    const { spec } = JSON.parse(JSON.stringify(pods.desktop[0]));
    const create = (name: string) =>
      cluster.kubectl(['create', '--filename=-'], { apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec });
    expect(await create('good')).toBe('pod/good created');
    delete spec.containers[0].securityContext.capabilities;
    await expect(create('bad')).rejects.toThrow('violates PodSecurity "restricted');
  });

  test('all traffic is denied by default, and no pod with apps has a way out', async () => {
    type Policy = { spec: { podSelector: { matchLabels?: object }; policyTypes: string[]; egress?: object[] } };
    const policies: Policy[] = (await cluster.get('networkpolicies')).items;
    expect(policies.map(({ spec }) => spec)).toContainEqual({ podSelector: {}, policyTypes: ['Ingress', 'Egress'] });
    const getsOut = ({ metadata: { labels } }: Pod) =>
      policies.some(
        ({ spec: { egress, podSelector } }) =>
          egress && Object.entries(podSelector.matchLabels ?? {}).every(([name, value]) => labels[name] === value),
      );
    expect(Object.entries(pods).flatMap(([job, [pod]]) => (getsOut(pod) ? [job] : []))).toEqual(['task']);
  });

  describe.skipIf(cannotTest('pods', ['slirp4netns'], { podman: isPodman }))('under podman kube play', () => {
    let image: string;
    beforeAll(async () => {
      image = await buildImage('slim');
    }, buildTimeoutMs);

    async function optionsFor(files: Record<string, string>, model?: ModelServer) {
      const folder = project(files);
      // In a cluster, fsGroup does this.
      chmodSync(folder, 0o777);
      const secrets = [await cluster.get('secret', 'deskhand-tokens')];
      const keys = Object.entries(model?.env ?? {}).map(([name, value]) => [
        name,
        btoa(value.replace('127.0.0.1', loopbackAddress)),
      ]);
      if (model) secrets.push({ metadata: { name: 'deskhand-keys' }, data: Object.fromEntries(keys) });
      return { image, project: folder, secrets };
    }

    function mergedIn(folder: string) {
      const [file = 'none'] = globSync(join(folder, 'reports/*/results.json'));
      const results: Results = JSON.parse(readFileSync(file, 'utf8'));
      return { run: dirname(file), results };
    }

    test('two shards merge into one report though one fails, and the apps see no key, token or project', {
      tags: ['wide'],
    }, async () => {
      const typing = [{ calls: [{ type: 'type' as const, text: 'echo 42 >answer\n' }] }, { text: 'Done.' }];
      await using model = await startModelServer('anthropic', typing);
      const look = 'id -u; ls /host/project /var/run/secrets; touch /var/tmp/a; cat /proc/*/environ';
      const options = await optionsFor(
        {
          'flows/a.yaml': 'steps:\n- open: [xterm]\n- agent: Write it\n- expect: { file: ~/answer, contains: "42" }',
          'flows/b.yaml': 'steps:\n- run: ["false"]',
          'flows/c.yaml': `keep: [~/seen]\nsteps:\n- run: [sh, -c, "(${look}) >seen 2>&1; true"]`,
        },
        model,
      );

      const shards = pods.flows.map(async (pod) => {
        await using played = await play(pod, options);
        return { code: await played.exitCode('agent'), logs: await played.logs('agent') };
      });

      expect(await Promise.all(shards)).toMatchObject([{ code: 0 }, { code: 1 }]);
      expect(model.violations).toEqual([]);
      const { run, results } = mergedIn(options.project);
      expect(results.status).toBe('failed');
      expect(results.flows.map(({ name, status }) => `${name} ${status}`)).toEqual(['a done', 'b failed', 'c done']);
      const links = [...readFileSync(join(run, 'report.html'), 'utf8').matchAll(/href="\.\/(.*?)"/g)].map(
        ([, to]) => to,
      );
      expect(links.filter((link) => !link?.includes('/steps/'))).toEqual([
        'shard-2/002-b/failure-1.png',
        expect.stringMatching(/^shard-1.*html$/),
        'shard-1/003-c/kept/seen',
      ]);
      expect(links.filter((link) => !existsSync(join(run, link ?? '')))).toEqual([]);
      const seen = readFileSync(join(run, 'shard-1/003-c/kept/seen'), 'latin1');
      const { DESKHAND_TOKEN, DESKHAND_CONSOLE_TOKEN, DESKHAND_TOKEN_HASH } = tokens();
      expect(seen).toMatch(/^1000\n[^]*Read-only file system/);
      expect(seen).toContain(DESKHAND_TOKEN_HASH);
      for (const hidden of [model.apiKey, DESKHAND_TOKEN, DESKHAND_CONSOLE_TOKEN, '\nflows\n'])
        expect(seen).not.toContain(hidden);
    });

    test('a shard that is stopped within a row leaves it in doubt, in a merged report that does not pass', {
      tags: ['wide'],
    }, async () => {
      // Row d is the second shard's, and waits for ever.
      const options = await optionsFor({
        'entry.yaml': 'steps:\n- run: [touch, b, c]\n- expect: { file: "~/${id}", exists: true, timeoutMs: 600000 }',
        'rows.csv': 'id\nb\nd\nc\n',
      });
      const [first, second] = await Promise.all([play(pods.rows[0], options), play(pods.rows[1], options)]);
      await using finishing = first;
      await using stopped = second;
      const ledger = join(options.project, 'rows.csv.entry.2of2.ledger.jsonl');
      await expect.poll(() => readIfThere(ledger), { timeout: 90_000 }).toContain('"started"');
      expect(await finishing.exitCode('agent')).toBe(0);
      expect(mergedIn(options.project).results.status).toBe('error');

      await stopped.stop('agent');

      expect(await stopped.exitCode('agent')).toBe(143);
      const { run, results } = mergedIn(options.project);
      expect(results.status).toBe('error');
      expect(readFileSync(join(run, 'results.csv'), 'utf8')).toMatch(
        /^\ufeffrow,id,status.*\r\n2,b,done.*\r\n3,d,failed.*may have been entered.*\r\n4,c,done.*\r\n$/,
      );
    });

    test('a task drives a long-lived desktop by its name, which then idles out however often it is probed', {
      tags: ['wide'],
    }, async () => {
      const typing = [{ calls: [{ type: 'type' as const, text: '7*6=' }] }, { text: 'It is 42.' }];
      await using model = await startModelServer('openai', typing);
      const options = await optionsFor({}, model);
      // There is no cluster network, so the name leads to a port that is published on loopback.
      const [port = 0] = await freePorts(1);
      const [desktop, task] = structuredClone([pods.desktop[0], pods.task[0]]);
      const [server] = desktop.spec.containers;
      Object.assign(server?.ports?.[0] ?? {}, { hostIP: '127.0.0.1', hostPort: port });
      const { metadata, spec } = await cluster.get('service', desktop.spec.subdomain ?? '');
      expect(desktop.metadata.labels).toMatchObject(spec.selector);
      const name = `${desktop.spec.hostname}.${metadata.name}.${metadata.namespace}.svc`;
      task.spec.hostAliases = [{ ip: loopbackAddress, hostnames: [name] }];
      for (const variable of task.spec.containers[0]?.env ?? [])
        variable.value &&= variable.value.replace(':8080', `:${port}`);
      const person = clientOf(`http://127.0.0.1:${port}`, tokens().DESKHAND_CONSOLE_TOKEN);
      const path = server?.livenessProbe?.httpGet?.path;
      const probe = () =>
        fetch(`http://127.0.0.1:${port}${path}`).then(
          ({ ok }) => ok,
          () => false,
        );

      await using served = await play(desktop, options);
      await expect.poll(probe, { timeout: 90_000 }).toBe(true);
      const watcher = new WebSocket(`ws://127.0.0.1:${port}/v1/vnc`, {
        headers: { authorization: `Bearer ${tokens().DESKHAND_CONSOLE_TOKEN}` },
      });
      await once(watcher, 'message');
      await using agent = await play(task, options);

      expect(await agent.exitCode('agent'), await agent.logs('agent')).toBe(0);
      expect(model.violations).toEqual([]);
      expect(await (await person.send('GET', '/v1/snapshot')).text()).toMatch(/textbox.*42/);
      expect(JSON.stringify(await person.json('GET', '/v1/runs'))).toContain('Work out 7 times 6');
      watcher.terminate();
      await expect.poll(probe, { interval: 200 }).toBe(false);
      expect(await served.exitCode('desktop')).toBe(0);
    });

    test("the service's pod answers a call, keeps its key over kill -9, and finishes a call on SIGTERM", async () => {
      const options = await optionsFor({ 'service/order.yaml': orderFlow, 'service-files/.keep': '' });
      const [flows, files] = [join(options.project, 'service'), join(options.project, 'service-files')];
      for (const folder of [flows, files]) chmodSync(folder, 0o777);
      const [port = 0] = await freePorts(1);
      const pod = structuredClone(pods.service[0]);
      const [server] = pod.spec.containers;
      const { spec } = await cluster.get('service', 'calls');
      expect(pod.metadata.labels).toMatchObject(spec.selector);
      expect(server?.ports).toMatchObject([{ containerPort: spec.ports[0].targetPort }]);
      Object.assign(server?.ports?.[0] ?? {}, { hostIP: '127.0.0.1', hostPort: port });
      const [url, token] = [`http://127.0.0.1:${port}`, tokens().DESKHAND_CALL_TOKEN];
      const caller = clientOf(url, token);
      const probe = async (kind: 'startupProbe' | 'readinessProbe' | 'livenessProbe') =>
        (await fetch(`${url}${server?.[kind]?.httpGet?.path}`).catch(() => undefined))?.status;
      const untilReady = () => expect.poll(() => probe('readinessProbe'), { timeout: 90_000, interval: 200 }).toBe(200);
      const order = async (item: string) => (await fetch(url + orderPath, orderOf(item, token))).json();

      await using served = await play(pod, options);
      await untilReady();
      const first = await order('Paper');
      expect(first).toMatchObject({ status: 'done', outputs: { number: '1' } });
      expect(await (await caller.send('GET', '/metrics')).text()).toContain('{flow="order",status="done"} 1');
      expect([await probe('startupProbe'), (await caller.send('GET', '/v1/screenshot')).status]).toEqual([200, 403]);

      await served.kill('desktop');
      expect(await served.exitCode('desktop')).toBe(137);
      await served.start('desktop');
      await untilReady();
      expect(await order('Paper')).toEqual(first);

      writeFileSync(join(files, 'hold'), '');
      const inFlight = order('Ink');
      await expect.poll(() => existsSync(join(files, 'begun-Ink'))).toBe(true);
      const stopped = served.stop('desktop');
      await expect.poll(() => probe('readinessProbe')).toBe(503);
      expect(await probe('livenessProbe')).toBe(200);
      expect(await order('Pens')).toMatchObject({ error: { code: 'not_ready' } });
      rmSync(join(files, 'hold'));
      expect(await inFlight).toMatchObject({ status: 'done', outputs: { number: '2' } });
      await stopped;
      expect(await served.exitCode('desktop')).toBe(143);
      const books = globSync(join(flows, '_calls/**/orders.txt')).map(readIfThere);
      expect(books).toContain('Order 1: 12 x Paper\nOrder 2: 12 x Ink\n');
    });
  });

  test('an evicted shard of flows starts again; one of rows, and a desktop that idled out, do not', async () => {
    const statusOf = (job: Job) => expect.poll(async () => (await cluster.get('job', job)).status, { interval: 300 });
    await statusOf('rows').toMatchObject({ failedIndexes: '0', active: 1 });
    await statusOf('desktop').toMatchObject({ completedIndexes: '0', active: 1 });
    const names = pods.flows.map(({ metadata }) => metadata.name);
    const replacements = async () =>
      (await cluster.podsOf('flows')).flatMap(({ metadata, spec }) =>
        names.includes(metadata.name) ? [] : spec.hostname,
      );
    await expect.poll(replacements, { interval: 300 }).toEqual(['flows-0']);
  });
});
