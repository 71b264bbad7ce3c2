// Makes the README's terminal picture and its sample e-mail from real output, for a broken cluster in the sandbox.
import { readFileSync, writeFileSync } from 'node:fs';
import { escape as escapeXml } from 'es-toolkit';
import { withSandbox } from '../test/sandbox/standalone.js';
import { FINALIZER } from '../test/scenarios/helpers.js';
import { buildNlb, installProxy, NOT_READY } from '../test/scenarios/proxies.js';

const COLUMNS = 104;
const [CHARACTER_WIDTH, LINE_HEIGHT, MARGIN] = [7.8, 19, 16];

/** Breaks a long line between words, and indents the rest of it. */
function wrap(line) {
  const [indent] = /^ */.exec(line);
  const parts = line.match(new RegExp(`\\S.{0,${COLUMNS - indent.length - 5}}(?=\\s|$)|\\S+`, 'g')) ?? [''];
  return parts.map((part, index) => `${indent}${index > 0 ? '    ' : ''}${part}`);
}

function toSvg(text) {
  const lines = text.trimEnd().split('\n').flatMap(wrap);
  const [width, height] = [Math.ceil(COLUMNS * CHARACTER_WIDTH) + 2 * MARGIN, lines.length * LINE_HEIGHT + 2 * MARGIN];
  const rows = lines.map(
    (line, index) =>
      `<text x="${MARGIN}" y="${MARGIN + (index + 0.75) * LINE_HEIGHT}" xml:space="preserve">${escapeXml(line)}</text>`,
  );
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" fill="#e6edf3" font-family="monospace" font-size="13">`,
    '<title>The output of ingress-warden scan</title>',
    '<rect width="100%" height="100%" rx="8" fill="#161b22"/>',
    ...rows,
    '</svg>\n',
  ].join('\n');
}

await withSandbox(async (sandbox) => {
  const { kube } = sandbox;
  await sandbox.reset();
  await sandbox.configure({ cleanup: { mode: 'off' } });
  await installProxy(sandbox, await buildNlb(sandbox, 'k8s-net-nginx'));
  await sandbox.tick();
  await kube.endpoints('net/nginx', NOT_READY);
  for (let minute = 0; minute < 4; minute++) await sandbox.tick();
  const [{ subject, email }] = sandbox.messages.forPeople;

  const { dnsName } = await sandbox.account.stack('shop/checkout', { name: 'k8s-shop-checkout' });
  await kube.ingress('shop/checkout', { className: 'alb', finalizers: [FINALIZER], publishes: dnsName });
  await sandbox.account.stack('shop/spring-sale', { name: 'k8s-shop-springsa' });
  const { code, stdout, stderr } = await sandbox.cli('scan');
  if (code !== 0) throw new Error(`scan failed: ${stdout}${stderr}`);

  writeFileSync('docs/scan.svg', toSvg(`$ npx ingress-warden scan\n${stdout}`));
  const message = [`Subject: ${subject}`, '', ...email.trimEnd().split('\n')].flatMap(wrap).join('\n');
  writeFileSync(
    'README.md',
    readFileSync('README.md', 'utf8').replace(/^Subject: [^`]*/m, () => `${message}\n`),
  );
});
