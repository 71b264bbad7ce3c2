import { expect, it } from 'vitest';
import { sandboxSuite } from '../sandbox/suite.js';
import { expectGone, expectKept } from './helpers.js';

sandboxSuite('the sweep that scan prints', (sandbox) => {
  const cli = (line) => sandbox.cli(...line.split(' '));

  async function printedSweep(scan, { vpcId }) {
    const regions = ['eu-west-1', 'us-west-2'].map((name) => `<item><regionName>${name}</regionName></item>`);
    const body = `<DescribeRegionsResponse><regionInfo>${regions.join('')}</regionInfo></DescribeRegionsResponse>`;
    sandbox.aws.intercept = ({ action }) => (action === 'DescribeRegions' ? { status: 200, body } : undefined);
    const { deadClusters } = (await cli(`${scan} --json`)).json;
    return `${deadClusters.find((dead) => dead.vpcId === vpcId).command.replace('ingress-warden ', '')} --yes`;
  }

  async function expectHeldByPause(sweep, account, stack, scope = '') {
    await cli(`pause${scope} --reason migration`);
    expect(await cli(sweep)).toMatchObject({ code: 1, stderr: expect.stringContaining('migration') });
    await expectKept({ account }, stack);
    await cli(`resume${scope}`);
    expect((await cli(sweep)).code).toBe(0);
    await expectGone({ account }, stack);
  }

  it("honours the home warden's pause for a dead cluster in another region", async () => {
    const far = await sandbox.openAccount({ region: 'us-west-2' });
    sandbox.untilReset.push(() => far.clear());
    const stack = await far.stack('shop/web', { clusterTag: 'old', bare: true });
    const sweep = await printedSweep('scan --all-regions', far);
    expect(await printedSweep('scan --all-regions --region us-west-2', far)).toBe(sweep);
    expect(await printedSweep('scan --all-regions --prefix /none', far)).toMatch(/--region us-west-2.*--standalone/);
    await expectHeldByPause(sweep, far, stack);
  });

  it('honours the pause of a dead cluster whose id is not its tag', async () => {
    const { account, aws } = sandbox;
    await sandbox.configure({ name: 'prod', clusterTag: 'lbc' }, 'live');
    await sandbox.cleanup(1, 'live');
    const stack = await account.stack('shop/web', { clusterTag: 'lbc', bare: true });
    aws.clusters.clear();
    await expectHeldByPause(await printedSweep('scan', account), account, stack, ' --cluster live');
  });
});
