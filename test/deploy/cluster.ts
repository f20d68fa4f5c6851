// A real etcd, API server and controllers of Jobs and Deployments on loopback. There is no node, so no pod starts by itself.
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { vi } from 'vitest';
import { tempFolder } from '../support/files.ts';
import { freePorts, toolEnv } from './tools.ts';

export const clusterPrograms = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl', 'openssl'];

type Probe = { exec?: { command: string[] }; httpGet?: { path: string; port: number } };

export type PodContainer = {
  name: string;
  image: string;
  restartPolicy?: string;
  env?: { name: string; value?: string }[];
  ports?: { containerPort: number; hostPort?: number; hostIP?: string }[];
  startupProbe?: Probe;
  readinessProbe?: Probe;
  livenessProbe?: Probe;
  volumeMounts: { name: string; mountPath: string; subPath?: string }[];
};

export type Pod = {
  kind: string;
  metadata: { name: string; labels: Record<string, string> };
  spec: {
    hostname?: string;
    subdomain?: string;
    restartPolicy?: string;
    initContainers?: PodContainer[];
    containers: PodContainer[];
    volumes: { name: string; persistentVolumeClaim?: object; hostPath?: { path: string } }[];
    hostAliases?: { ip: string; hostnames: string[] }[];
  };
};

export async function startCluster() {
  const folder = tempFolder();
  const write = (name: string, text: string) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  const [client, peer, api] = await freePorts(3);
  const token = randomBytes(16).toString('hex');
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = write('account.key', privateKey.export({ type: 'sec1', format: 'pem' }).toString());
  const cluster = { server: `https://127.0.0.1:${api}`, 'certificate-authority': join(folder, 'apiserver.crt') };
  const config = write(
    'config.json',
    JSON.stringify({
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster }],
      users: [{ name: 'test', user: { token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace: 'deskhand' } }],
      'current-context': 'test',
    }),
  );

  const stopping = new AbortController();
  const start = (program: string, ...args: string[]) =>
    execa(program, args, { env: toolEnv, cancelSignal: stopping.signal, killSignal: 'SIGKILL', reject: false });
  const kubectl = async (args: string[], input?: object) => {
    const options = { env: toolEnv, input: JSON.stringify(input) ?? '' };
    return (await execa('kubectl', [`--kubeconfig=${config}`, `--cache-dir=${folder}/cache`, ...args], options)).stdout;
  };
  const etcd = `http://127.0.0.1:${client}`;
  const servers = [
    start(
      'etcd',
      `--data-dir=${folder}/etcd`,
      `--listen-client-urls=${etcd}`,
      `--advertise-client-urls=${etcd}`,
      `--listen-peer-urls=http://127.0.0.1:${peer}`,
    ),
    start(
      'kube-apiserver',
      `--etcd-servers=${etcd}`,
      `--cert-dir=${folder}`,
      `--secure-port=${api}`,
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      '--endpoint-reconciler-type=none',
      `--token-auth-file=${write('tokens.csv', `${token},test,test,system:masters\n`)}`,
      '--service-cluster-ip-range=10.96.0.0/24',
      '--service-account-issuer=https://127.0.0.1',
      `--service-account-key-file=${key}`,
      `--service-account-signing-key-file=${key}`,
    ),
  ];
  const close = async () => {
    stopping.abort();
    await Promise.all(servers);
  };
  try {
    await Promise.race([
      vi.waitFor(() => kubectl(['get', '--raw=/readyz']), { timeout: 100_000, interval: 500 }),
      ...servers.map((server) => server.then(({ message }) => Promise.reject(new Error(message)))),
    ]);
  } catch (error) {
    await close();
    throw error;
  }
  const controllers = [
    '--controllers=job,deployment,replicaset,serviceaccount',
    '--leader-elect=false',
    '--secure-port=0',
  ];
  servers.push(start('kube-controller-manager', `--kubeconfig=${config}`, ...controllers));

  const get = async (...args: string[]) => JSON.parse(await kubectl(['get', ...args, '--output=json']));
  const podsWith = async (label: string): Promise<Pod[]> => (await get('pods', `--selector=${label}`)).items;
  const podsOf = (job: string) => podsWith(`job-name=${job}`);
  return { kubectl, get, podsOf, podsWith, close };
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;
