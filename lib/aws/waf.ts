import { GetWebACLForResourceCommand, WAFV2Client } from '@aws-sdk/client-wafv2';
import type { WithTimeout } from '../util/deadline.js';
import type { Session } from './client.js';
import { connect } from './client.js';

/** The ARN of the web ACL that is associated with an ALB, if any. */
export async function readWebAcl(
  session: Session,
  withTimeout: WithTimeout,
  ResourceArn: string,
): Promise<string | undefined> {
  const client = connect(WAFV2Client, session, withTimeout);
  return (await client.send(new GetWebACLForResourceCommand({ ResourceArn }))).WebACL?.ARN;
}
