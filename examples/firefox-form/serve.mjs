// Serves the form on a free loopback port, opens it in Firefox, and saves what is sent as order.json.
import { spawn } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

async function answer(request, response) {
  response.setHeader('content-type', 'text/html; charset=utf-8');
  if (request.method === 'POST') {
    const order = Object.fromEntries(new URLSearchParams(await text(request)));
    await writeFile('order.json', JSON.stringify(order));
    response.end('<title>Thank you</title><h1>Order placed</h1>');
  } else {
    response.end(await readFile(new URL('form.html', import.meta.url)));
  }
}

const server = createServer((request, response) => void answer(request, response));
server.listen(0, '127.0.0.1', () => {
  const firefox = spawn('firefox-esr', [`http://127.0.0.1:${server.address().port}/`], { stdio: 'inherit' });
  firefox.on('exit', (code) => process.exit(code ?? 1));
});
