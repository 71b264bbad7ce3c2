import { uniqBy } from 'es-toolkit';
import { get } from 'es-toolkit/compat';
import * as z from 'zod';

const payload = z.strictObject({
  summary: z.string().min(1).max(1024),
  source: z.string().min(1),
  severity: z.enum(['critical', 'error', 'warning', 'info']),
  class: z.string().optional(),
  custom_details: z.looseObject({}).optional(),
});
const keys = { routing_key: z.string().min(1), dedup_key: z.string().max(255) };

/** What PagerDuty's published schema of the Events API v2 asks of a request, with the lengths that its manual adds. */
const requestSchema = z.strictObject({
  ...keys,
  event_action: z.enum(['trigger', 'resolve']),
  client: z.string().optional(),
  links: z.array(z.strictObject({ href: z.url(), text: z.string() })).optional(),
  payload,
});

const matches = (pattern, value) =>
  Array.isArray(pattern)
    ? pattern.includes(value)
    : Object.entries(pattern).every(([key, inner]) => matches(inner, value?.[key]));

/** A placeholder inside a string is filled in as it is. One that stands alone becomes a JSON value. */
function inputOf({ InputPath, InputTransformer }, event) {
  const at = (path) => get(event, path.slice(2));
  if (InputPath) return at(InputPath);
  const { InputTemplate, InputPathsMap } = InputTransformer;
  return JSON.parse(
    InputTemplate.replace(/(:?)<([\w-]+)>/g, (_, colon, name) =>
      colon ? `:${JSON.stringify(at(InputPathsMap[name]))}` : at(InputPathsMap[name]),
    ),
  );
}

/** The requests that the template's rules and API destination make of some events, as EventBridge documents it. Throws if one is not valid. */
export function requestsFor({ resolved }, events) {
  const [{ AuthParameters }] = resolved('AWS::Events::Connection');
  const fromConnection = Object.fromEntries(
    AuthParameters.InvocationHttpParameters.BodyParameters.map(({ Key, Value }) => [Key, Value]),
  );
  const rules = resolved('AWS::Events::Rule').filter(({ EventPattern }) => EventPattern);
  return events.flatMap((event) =>
    rules
      .filter(({ EventPattern }) => matches(EventPattern, event))
      .flatMap(({ Targets }) => Targets)
      .map((target) => requestSchema.parse({ ...inputOf(target, event), ...fromConnection })),
  );
}

/** Those for the events that the bundles have put on the bus. */
export function requestsSent({ aws, deployment }) {
  const entries = aws.calls.filter(({ action }) => action === 'PutEvents').flatMap(({ params }) => params.Entries);
  return requestsFor(
    deployment,
    entries.map(({ Source, DetailType, Detail }) => ({
      source: Source,
      'detail-type': DetailType,
      detail: JSON.parse(Detail),
    })),
  );
}

/** The first trigger and the first resolve of each incident, without their repeats. */
export const firstRequests = (sandbox) =>
  uniqBy(requestsSent(sandbox), ({ event_action: action, dedup_key: key }) => `${action} ${key}`);
