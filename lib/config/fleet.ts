import { indexBy } from '../util/collections.js';
import { type ClusterConfig, ConfigError, type Home, type Problem } from './model.js';
import { parseCluster } from './parse.js';

export interface Parameter {
  id: string;
  /** The full SSM name. */
  name: string;
  /** Absent when the parameter cannot be decrypted. */
  value?: string;
}

interface InvalidParameter {
  id: string;
  name: string;
  problems: Problem[];
}

export interface Fleet {
  clusters: ClusterConfig[];
  invalid: InvalidParameter[];
}

const UNREADABLE: Problem = { key: '(value)', message: "cannot be decrypted; let the warden's role use its KMS key" };

/** Parses every parameter. A bad one is set aside and never stops the others. */
export function parseFleet(parameters: Parameter[], home: Home): Fleet {
  const invalid: InvalidParameter[] = [];
  const parsed = parameters.flatMap(({ id, name, value }) => {
    try {
      if (value === undefined) throw new ConfigError([UNREADABLE]);
      return [{ id, name, config: parseCluster(id, value, home) }];
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      invalid.push({ id, name, problems: error.problems });
      return [];
    }
  });
  const byArn = indexBy(parsed, ({ config }) => [config.arn]);
  const clusters = parsed.flatMap(({ id, name, config }) => {
    const twin = byArn.get(config.arn)?.find((other) => other.id !== id);
    if (!twin) return [config];
    invalid.push({
      id,
      name,
      problems: [{ key: 'name', message: `${twin.name} names the same cluster; delete one of the two` }],
    });
    return [];
  });
  return { clusters, invalid };
}
