import { expect, it } from 'vitest';
import { ACCOUNT, REGION } from '../sandbox/aws-proxy.js';
import { sandboxSuite } from '../sandbox/suite.js';
import { enforce } from './helpers.js';

sandboxSuite('the monthly cost review', (sandbox) => {
  it('names the account, hosts, team and tags of each deleted and open stack', async () => {
    const { account } = sandbox;
    await enforce(sandbox);
    await account.stack('shop/web', { tags: { Team: 'payments', 'cost-centre': '0042' } });
    await account.protect(await account.stack('search/api', { tags: { owner: '=1+1', squad: 'finders' } }));
    await sandbox.cleanup(2);

    const place = { account: ACCOUNT, region: REGION };
    const { json } = await sandbox.cli('report', '--json');
    expect(json).toMatchObject({
      deleted: [{ ...place, namespace: 'shop', team: 'payments', hostNames: ['web.example.com'] }],
      leaks: [{ ...place, namespace: 'search', team: '=1+1', hostNames: ['api.example.com'] }],
    });
    expect(json.deleted[0].tags).toEqual({ Team: 'payments', 'cost-centre': '0042' });
    expect((await sandbox.cli('report', '--team-tag', 'squad')).stdout).toMatch(
      new RegExp(`${ACCOUNT}.*team unknown\n +hosts web.example.com\n +tags .*Team=payments[^]*team finders`),
    );

    const where = `"'${ACCOUNT}","${REGION}","prod"`;
    const [{ at, by }] = json.deleted;
    expect((await sandbox.cli('report', '--csv')).stdout.split('\n')).toEqual([
      '"state","at","account","region","cluster","object","namespace","team","hosts","monthlyCost","kind","by","reason","tag:Team","tag:cost-centre","tag:owner","tag:squad"',
      `"deleted","${at}",${where},"ingress:shop/web","shop","payments","web.example.com",23.73,,"${by}",,"payments","'0042",,`,
      `"open","${json.leaks[0].since}",${where},"ingress:search/api","search","'=1+1","api.example.com",23.73,"leak-held",,,,,"'=1+1","finders"`,
      '',
    ]);
    expect((await sandbox.cli('report', '--csv', '--json')).code).toBe(2);
  });
});
