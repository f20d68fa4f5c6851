// Runs a pod that a controller made with `podman kube play`, and does for it what podman 4.3 leaves undone.
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { vi } from 'vitest';
import { stringify } from 'yaml';
import { engineCommand } from '../image/engine.ts';
import { tempFolder } from '../support/files.ts';
import type { Pod } from './cluster.ts';

/** Where a pod finds this machine's loopback. */
export const loopbackAddress = '10.0.2.2';

type Options = { image: string; project: string; secrets: { metadata: { name: string }; data: object }[] };

export async function play(given: Pod, { image, project, secrets }: Options) {
  // podman has no namespaces, so pods, secrets and volumes get names that nothing else has.
  const name = `deskhand-test-${randomBytes(6).toString('hex')}`;
  const renamed = (value: object) =>
    JSON.parse(JSON.stringify(value).replaceAll(/"deskhand-(tokens|keys)"/g, `"${name}-$1"`));
  const pod: Pod = renamed({ ...given, metadata: { name, labels: given.metadata.labels }, status: undefined });
  const { spec } = pod;
  // It has no sidecars and no start-up probes, so the containers are started one by one below.
  const sidecars = spec.initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always') ?? [];
  spec.initContainers = spec.initContainers?.filter((container) => !sidecars.includes(container));
  spec.containers.unshift(...sidecars);
  // Starting a container again is left to the test.
  spec.restartPolicy = 'Never';
  for (const container of spec.containers) container.image = image;
  for (const each of [...spec.volumes, ...spec.containers.flatMap(({ volumeMounts }) => volumeMounts)])
    each.name = `${name}-${each.name}`;
  spec.volumes = spec.volumes.map((volume) =>
    volume.persistentVolumeClaim ? { name: volume.name, hostPath: { path: project } } : volume,
  );
  // It ignores subPath, so each such folder of the project becomes a volume.
  for (const mount of spec.containers.flatMap(({ volumeMounts }) => volumeMounts)) {
    if (!mount.subPath) continue;
    mount.name += `-${mount.subPath}`;
    spec.volumes.push({ name: mount.name, hostPath: { path: join(project, mount.subPath) } });
    delete mount.subPath;
  }
  const folder = tempFolder();
  const write = (file: string, text: string) => {
    writeFileSync(join(folder, file), text);
    return join(folder, file);
  };
  const file = write('pod.yaml', stringify(pod, { version: '1.1' }));
  const named: Options['secrets'] = renamed(secrets);

  const remove = async () => {
    await execa('podman', ['pod', 'rm', '--force', '--time=0', name], { reject: false });
    await execa('podman', ['secret', 'rm', ...named.map(({ metadata }) => metadata.name)], { reject: false });
    await execa('podman', ['volume', 'rm', '--force', ...spec.volumes.map((each) => each.name)], { reject: false });
  };
  const logs = async (container: string) =>
    (await execa('podman', ['logs', `${name}-${container}`], { all: true, reject: false })).all;
  try {
    for (const { metadata, data } of named)
      await engineCommand('secret', 'create', metadata.name, write(metadata.name, JSON.stringify(data)));
    await engineCommand('kube', 'play', '--start=false', '--network=slirp4netns:allow_host_loopback=true', file);
    for (const container of spec.containers) {
      const own = `${name}-${container.name}`;
      await engineCommand('start', own);
      const probe = container.startupProbe?.exec?.command;
      if (probe) await vi.waitFor(() => engineCommand('exec', own, ...probe), { timeout: 90_000, interval: 500 });
    }
  } catch (error) {
    const output = await logs('desktop');
    await remove();
    throw new Error(`The pod did not start. ${output}`, { cause: error });
  }
  return {
    logs,
    exitCode: async (container: string) => Number(await engineCommand('wait', `${name}-${container}`)),
    stop: (container: string) => engineCommand('stop', '--time=60', `${name}-${container}`),
    kill: (container: string) => engineCommand('kill', `${name}-${container}`),
    start: (container: string) => engineCommand('start', `${name}-${container}`),
    [Symbol.asyncDispose]: remove,
  };
}
