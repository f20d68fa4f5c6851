// A small purchasing portal on a free loopback port, opened in Firefox at the page that the argument names.
// It adds a line to portal.log for all that it stores.
import { spawn } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';

/** In base32 this is GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ. */
const seed = '12345678901234567890';
const suppliers = new Set(['Acme', 'Globex Ltd']);
const invoices = Array.from({ length: 25 }, (_, at) => ({
  number: String(at + 1).padStart(4, '0'),
  cents: 1010 * at + 95,
}));
const pageSize = 10;

const store = (line) => appendFileSync('portal.log', `${line}\n`);
const escaped = (text) => text.replaceAll(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const money = (cents) => (cents / 100).toFixed(2);
const field = (caption, name, value = '') =>
  `<p><label>${caption} <input name="${name}" value="${escaped(value)}" autocomplete="off"></label>`;

/** RFC 6238. */
function codeOfNow() {
  const counter = Buffer.alloc(8);
  counter.writeUInt32BE(Math.floor(Date.now() / 30_000), 4);
  const hash = createHmac('sha1', seed).update(counter).digest();
  return String((hash.readUInt32BE(hash[19] % 16) % 2 ** 31) % 1e6).padStart(6, '0');
}

const pages = {
  book({ supplier = '', amount, step }) {
    const name = escaped(supplier);
    const search = `${field('Supplier', 'supplier', supplier)} <button name="step" value="find">Find</button>`;
    if (step === 'create') store(`created ${supplier}`);
    if (step === 'create') suppliers.add(supplier);
    if (!step) return search;
    if (!suppliers.has(supplier))
      return `${search}<p>${name} does not exist. <button name="step" value="create">Create</button>`;
    if (step !== 'book') return `${search}${field('Amount', 'amount')} <button name="step" value="book">Book</button>`;
    store(`booked ${amount} for ${supplier}`);
    return `${search}<p>Booked ${escaped(amount)} for ${name}`;
  },
  invoices({ from = '0' }) {
    const end = Number(from) + pageSize;
    const rows = invoices.slice(Number(from), end).map(({ number, cents }) => `<tr><td>${number}<td>${money(cents)}`);
    return `<table aria-label="Invoices"><tr><th>Invoice<th>Amount${rows.join('')}</table>
      <p><button name="from" value="${end}" ${end < invoices.length ? '' : 'disabled'}>Next</button>
      <p><label>Total <input readonly value="${money(invoices.reduce((sum, { cents }) => sum + cents, 0))}"></label>`;
  },
  'sign-in'({ user = '', code }) {
    const form = `${field('User', 'user')}${field('Code', 'code')} <button>Sign in</button>`;
    if (code !== codeOfNow()) return code === undefined ? form : `${form}<p>Wrong code`;
    store(`signed in ${user}`);
    return `<h1>Welcome, ${escaped(user)}</h1>`;
  },
};

const page = pages[process.argv[2]];
const server = createServer((request, response) => {
  let body = '';
  request.on('data', (chunk) => (body += chunk));
  request.on('end', () => {
    response.setHeader('content-type', 'text/html; charset=utf-8');
    response.end(
      `<title>Portal</title><form method="post">${page(Object.fromEntries(new URLSearchParams(body)))}</form>`,
    );
  });
});
server.listen(0, '127.0.0.1', () => {
  const firefox = spawn('firefox-esr', [`http://127.0.0.1:${server.address().port}/`], { stdio: 'inherit' });
  firefox.on('exit', (code) => process.exit(code ?? 1));
});
