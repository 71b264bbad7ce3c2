import {
  DeleteParameterCommand,
  GetParameterCommand,
  PutParameterCommand,
  paginateDescribeParameters,
  paginateGetParametersByPath,
  SSMClient,
} from '@aws-sdk/client-ssm';
import type { Parameter } from '../config/fleet.js';
import { clustersPath, fleetsPath } from '../config/model.js';
import type { Clock } from '../util/time.js';
import { connect, required, type Session } from './client.js';
import { codeOf, isDenied, unlessCode } from './errors.js';
import { pace, SSM_RATE } from './rate-limit.js';

export class ParameterStore {
  private readonly client: SSMClient;

  constructor(
    session: Session,
    private readonly clock: Clock,
  ) {
    this.client = connect(SSMClient, session);
  }

  clusters(prefix: string): Promise<Parameter[]> {
    return this.listUnder(clustersPath(prefix));
  }

  fleets(prefix: string): Promise<Parameter[]> {
    return this.listUnder(fleetsPath(prefix));
  }

  /**
   * Lists the parameters under a path. SecureString values are decrypted one by one, because a single KMS key that we
   * may not use would fail the whole listing.
   */
  private async listUnder(Path: string): Promise<Parameter[]> {
    const waitForRateLimit = pace(this.clock, SSM_RATE);
    const parameters: Parameter[] = [];
    for await (const page of paginateGetParametersByPath(
      { client: this.client, pageSize: 10 },
      { Path, Recursive: true },
    )) {
      await waitForRateLimit();
      for (const { Name, Type, Value } of page.Parameters ?? []) {
        const name = required(Name, 'Name');
        if (Type === 'SecureString') await waitForRateLimit();
        parameters.push({
          id: name.slice(Path.length + 1),
          name,
          value: Type === 'SecureString' ? await this.decrypt(name) : Value,
        });
      }
    }
    return parameters;
  }

  async get(name: string): Promise<string | undefined> {
    const reading = this.client.send(new GetParameterCommand({ Name: name, WithDecryption: true }));
    return (await unlessCode(reading, 'ParameterNotFound'))?.Parameter?.Value;
  }

  /** Fails if the parameter exists; never overwrites. */
  async create(name: string, value: string): Promise<void> {
    await this.client.send(
      new PutParameterCommand({ Name: name, Value: value, Type: 'String', Tier: 'Intelligent-Tiering' }),
    );
  }

  /** Overwrites a parameter. A SecureString keeps its KMS key, which SSM would otherwise reset to the default key. */
  async replace(name: string, value: string): Promise<void> {
    const ParameterFilters = [{ Key: 'Name', Option: 'Equals', Values: [name] }];
    for await (const page of paginateDescribeParameters({ client: this.client }, { ParameterFilters })) {
      const [existing] = page.Parameters ?? [];
      if (!existing) continue;
      const { Type, KeyId } = existing;
      await this.client.send(
        new PutParameterCommand({
          Name: name,
          Value: value,
          Type,
          KeyId,
          Overwrite: true,
          Tier: 'Intelligent-Tiering',
        }),
      );
      return;
    }
    await this.create(name, value);
  }

  async remove(name: string): Promise<void> {
    await this.client.send(new DeleteParameterCommand({ Name: name }));
  }

  private async decrypt(name: string): Promise<string | undefined> {
    try {
      return await this.get(name);
    } catch (error) {
      if (isDenied(error) || codeOf(error) === 'InvalidKeyId') return undefined;
      throw error;
    }
  }
}
