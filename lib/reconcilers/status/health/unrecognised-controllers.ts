// The warden cannot judge a controller that it does not recognise. It can still see that one Ingress of its class has
// been left out.

import { compact, partition, uniqBy } from 'es-toolkit';
import { servesClassOf } from '../../../controllers/discovery/classes.js';
import { scopeOf } from '../../../controllers/discovery/serving.js';
import { AUTO_MODE_CONTROLLER } from '../../../controllers/profiles/lbc/objects.js';
import type { Finding } from '../../../findings/catalogue/index.js';
import { findingOf } from '../../../findings/catalogue/index.js';
import type { Ingress } from '../../../kube/model.js';
import { CLASS_ANNOTATION, isIgnored, namesIn } from '../../../kube/model.js';
import { indexBy } from '../../../util/collections.js';
import { hasAddress } from '../addresses/drift.js';
import { publicNamesOf } from '../addresses/sources/address-source.js';
import type { ClusterReads } from '../cluster-reads.js';
import { hasWaitedTooLong } from './work/adapter.js';

const classOf = ({ className, annotations }: Ingress): string | undefined => className ?? annotations[CLASS_ANNOTATION];

/** Names each Ingress that has waited for `stallAfter` with no address, while others of its class have one. */
export async function checkUnrecognisedControllers(reads: ClusterReads, all: Ingress[]): Promise<Finding[]> {
  const { map, config, clock } = reads;
  const ofAutoMode = map.ingressClasses
    .filter(({ controller }) => controller === AUTO_MODE_CONTROLLER)
    .map(({ name }) => name);
  const isUnrecognised = (ingress: Ingress): boolean =>
    scopeOf(ingress, map) === undefined &&
    map.installs.every((install) => !servesClassOf(install, ingress, map.ingressClasses));
  const byClass = indexBy(all, (ingress) =>
    ingress.terminatingSince || !isUnrecognised(ingress) ? [] : compact([classOf(ingress)]),
  );
  const findings: Finding[] = [];
  for (const [className, ingresses] of [...byClass].filter(([name]) => !ofAutoMode.includes(name))) {
    const [addressed, empty] = partition(ingresses, hasAddress);
    const waiting = empty.filter(
      (ingress) => !isIgnored(ingress) && hasWaitedTooLong(ingress, { reads, now: clock.now() }),
    );
    if (addressed.length === 0 || waiting.length === 0) continue;
    // An entry repairs a class only if all its Ingresses have the same address.
    const [first, other] = uniqBy(addressed, ({ statusAddresses }) => namesIn(statusAddresses).sort().join());
    const addresses = first && !other ? namesIn(first.statusAddresses) : undefined;
    const services = addresses ? await reads.loadBalancerServices() : [];
    const service = services.find((one) => publicNamesOf(one).some((name) => addresses?.includes(name)));
    const facts = { cluster: config, className, others: addressed.length, addresses, service };
    for (const ingress of waiting) findings.push(findingOf('address-missing', { ...facts, ingress }));
  }
  return findings;
}
