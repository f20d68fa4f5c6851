// Closes the container's network to the apps, but for the proxy's port. Only the root helper can.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { usageError } from '../../base/errors.ts';

export type RefusedConnection = { host: string; port: number };

/**
 * Root is let through beside the controller: no app can become root, and the health check and an engine's own DNS
 * forwarder run as root. Answers on TCP connections pass, so an app's own server can be reached through the proxy.
 */
const rules = (controller: number): string => `
table inet deskhand {
  set ports { type inet_service; }
  set refused4 { type ipv4_addr . inet_service; flags dynamic; size 256; }
  set refused6 { type ipv6_addr . inet_service; flags dynamic; size 256; }
  chain output {
    type filter hook output priority -300; policy accept;
    meta skuid != { 0, ${controller} } jump apps
  }
  chain apps {
    ip daddr 127.0.0.1 tcp dport @ports accept
    oif lo tcp flags & (syn | ack) != syn accept
    meta l4proto { tcp, udp } add @refused4 { ip daddr . th dport }
    meta l4proto { tcp, udp } add @refused6 { ip6 daddr . th dport }
    meta l4proto tcp reject with tcp reset
    reject
  }
}`;

function nft(script: string, ...flags: string[]): string {
  const { status, stdout, stderr, error } = spawnSync('nft', [...flags, script], { encoding: 'utf8' });
  if (status === 0) return stdout;
  const fix = /not permitted/i.test(stderr ?? '')
    ? 'start the container with --cap-add NET_ADMIN'
    : `the kernel must offer nftables (${error?.message ?? stderr.trim().split('\n')[0]})`;
  throw usageError(`The network guards need a firewall: ${fix}.`);
}

/**
 * Global settings show only in the machine's own namespace. Named sockets belong to other programs, unless they are
 * podman's port forwarder's.
 */
function sharesNetwork(): boolean {
  const hasNeighbours = readFileSync('/proc/net/unix', 'utf8')
    .split('\n')
    .slice(1)
    .some((line) => line.trim().split(/\s+/).length > 7 && !line.includes('/rootlessport'));
  return existsSync('/proc/sys/net/core/netdev_max_backlog') || hasNeighbours;
}

let isUp = false;

export function allowOnlyPort(port: number, controller: number): void {
  if (!isUp) {
    if (sharesNetwork()) {
      throw usageError(
        'The network guards would cut off other programs that share this network: give the container its own, without --network host.',
      );
    }
    nft(`add table inet deskhand; delete table inet deskhand; ${rules(controller)}`);
    isUp = true;
  }
  nft(`add element inet deskhand ports { ${Math.trunc(port)} }`);
}

/** Another program may get the port of a proxy that has ended. */
export function closePort(port: number): void {
  nft(`delete element inet deskhand ports { ${Math.trunc(port)} }`);
}

/** Where apps have tried to connect directly since the last call. */
export function takeAttempts(): RefusedConnection[] {
  type Listing = { nftables: { set?: { name: string; elem?: { concat?: [string, number] }[] } }[] };
  const { nftables } = JSON.parse(nft('list table inet deskhand', '--json', '--numeric')) as Listing;
  const pairs = nftables.flatMap(({ set }) => (set?.name.startsWith('refused') ? (set.elem ?? []) : []));
  if (pairs.length > 0) nft('flush set inet deskhand refused4; flush set inet deskhand refused6');
  return pairs.flatMap(({ concat }) => (concat ? [{ host: concat[0], port: concat[1] }] : []));
}
