import { ConditionalCheckFailedException, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import {
  DynamoDBDocumentClient,
  paginateQuery,
  ScanCommand,
  TransactWriteCommand,
  UpdateCommand,
} from '@aws-sdk/lib-dynamodb';
import { unmarshall } from '@aws-sdk/util-dynamodb';
import type { Session } from '../aws/client.js';
import { collectPages, connect, required, withTimeouts } from '../aws/client.js';
import { cancellationCodes } from '../aws/errors.js';
import type { Change, Clause, Fence, Item, Key, ScrollRange, Table, Update, Value } from './table.js';

/** Collects placeholders, so that no name or value is ever spliced into an expression. */
class Placeholders {
  readonly ExpressionAttributeNames: Record<string, string> = {};
  readonly ExpressionAttributeValues: Record<string, Value> = {};
  private used = 0;

  name(attribute: string): string {
    this.ExpressionAttributeNames[`#${++this.used}`] = attribute;
    return `#${this.used}`;
  }

  value(value: Value): string {
    this.ExpressionAttributeValues[`:${++this.used}`] = value;
    return `:${this.used}`;
  }

  condition(clauses: Clause[], operator: 'AND' | 'OR'): string {
    return clauses
      .map((clause) => {
        if ('absent' in clause) return `attribute_not_exists(${this.name(clause.absent)})`;
        return `${this.name(clause.attribute)} ${'equals' in clause ? `= ${this.value(clause.equals)}` : `< ${this.value(clause.below)}`}`;
      })
      .join(` ${operator} `);
  }

  get attributes(): Pick<Placeholders, 'ExpressionAttributeNames' | 'ExpressionAttributeValues'> {
    return {
      ExpressionAttributeNames: this.ExpressionAttributeNames,
      ExpressionAttributeValues: this.ExpressionAttributeValues,
    };
  }
}

export class DynamoTable implements Table {
  private readonly client: DynamoDBDocumentClient;

  constructor(
    session: Session,
    readonly name: string,
  ) {
    this.client = withTimeouts(
      DynamoDBDocumentClient.from(connect(DynamoDBClient, session), {
        marshallOptions: { removeUndefinedValues: true },
      }),
    );
  }

  async query(pk: string, skPrefix: string): Promise<Item[]> {
    const input = {
      TableName: this.name,
      ConsistentRead: true,
      KeyConditionExpression: 'pk = :pk AND begins_with(sk, :prefix)',
      ExpressionAttributeValues: { ':pk': pk, ':prefix': skPrefix },
    };
    return (await collectPages(paginateQuery({ client: this.client }, input), 'Items')) as Item[];
  }

  async *scroll(pk: string, { from, to, newestFirst, pageSize }: ScrollRange): AsyncGenerator<Item> {
    const input = {
      TableName: this.name,
      ConsistentRead: true,
      ScanIndexForward: !newestFirst,
      KeyConditionExpression: 'pk = :pk AND sk BETWEEN :from AND :to',
      ExpressionAttributeValues: { ':pk': pk, ':from': from, ':to': to },
    };
    for await (const { Items } of paginateQuery({ client: this.client, pageSize }, input))
      yield* required(Items, 'Items') as Item[];
  }

  async scanKeys(pkPrefix: string, after?: Key): Promise<{ keys: Key[]; last?: Key }> {
    const { Items, LastEvaluatedKey } = await this.client.send(
      new ScanCommand({
        TableName: this.name,
        ConsistentRead: true,
        ProjectionExpression: 'pk, sk',
        FilterExpression: 'begins_with(pk, :prefix)',
        ExpressionAttributeValues: { ':prefix': pkPrefix },
        ExclusiveStartKey: after,
      }),
    );
    return { keys: required(Items, 'Items') as Key[], last: LastEvaluatedKey as Key | undefined };
  }

  async update(key: Key, { set, increment, remove, ifAny }: Update): Promise<Item | undefined> {
    const placeholders = new Placeholders();
    const assignments = Object.entries(set).map(
      ([name, value]) => `${placeholders.name(name)} = ${placeholders.value(value)}`,
    );
    const steps = [`SET ${assignments.join(', ')}`];
    if (increment) steps.push(`ADD ${placeholders.name(increment)} ${placeholders.value(1)}`);
    if (remove) steps.push(`REMOVE ${placeholders.name(remove)}`);
    const input = {
      TableName: this.name,
      Key: key,
      UpdateExpression: steps.join(' '),
      ConditionExpression: placeholders.condition(ifAny, 'OR'),
      ...placeholders.attributes,
    };
    try {
      const reply = await this.client.send(
        new UpdateCommand({ ...input, ReturnValues: 'ALL_NEW', ReturnValuesOnConditionCheckFailure: 'ALL_OLD' }),
      );
      return reply.Attributes as Item;
    } catch (error) {
      if (!(error instanceof ConditionalCheckFailedException)) throw error;
      // The document client leaves the item inside an error in wire format.
      return error.Item && (unmarshall(error.Item) as Item);
    }
  }

  async write(changes: Change[], fence?: Fence): Promise<boolean> {
    const TableName = this.name;
    const placeholders = new Placeholders();
    const check = fence
      ? [
          {
            ConditionCheck: {
              TableName,
              Key: fence.key,
              ConditionExpression: placeholders.condition(fence.ifAll, 'AND'),
              ...placeholders.attributes,
            },
          },
        ]
      : [];
    const writes = changes.map((change) =>
      'put' in change ? { Put: { TableName, Item: change.put } } : { Delete: { TableName, Key: change.delete } },
    );
    try {
      await this.client.send(new TransactWriteCommand({ TransactItems: [...check, ...writes] }));
      return true;
    } catch (error) {
      if (cancellationCodes(error).includes('ConditionalCheckFailed')) return false;
      throw error;
    }
  }
}
