import { compact, sortBy } from 'es-toolkit';
import type { StatusConfig } from '../../config/model.js';
import type { ClassConfig } from '../../config/schema.js';
import type { Ingress, IngressClass } from '../../kube/model.js';
import { listSome } from '../../util/text.js';
import { PROFILES, profileWithId } from '../profiles/index.js';
import type { Install, Profile } from '../profiles/profile.js';
import type { ClassEntry } from './classes.js';
import { classEntriesOf, installsServing, publishesSame, servesClassOf } from './classes.js';
import { describeInstall } from './installs.js';
import type { ControllerScope } from './scope.js';
import { LBC_SCOPE, scopeOfProfile } from './scope.js';

/** An ingress controller whose health the warden checks. */
export interface Controller {
  /** The controller's name in findings and stored state. */
  key: ControllerScope;
  /** Not set for a controller that matches no profile. */
  profile?: Profile;
  /** Not set when the controller's workload is not known. */
  install?: Install;
  /** The settings of the class that `key` names. */
  classConfig?: ClassConfig;
  /** Set for a controller that is known only by the `controllerName` of its GatewayClass. */
  isNamedByGatewayClass?: true;
}

/** Returns a controller that is assumed to exist because an object depends on it, although no workload was found. */
export const assumedController = (profile: Profile): Controller => ({ key: scopeOfProfile(profile.id), profile });

/** The namespaces that each label selector matches. A selector that could not be read is missing. */
export type SelectedNamespaces = ReadonlyMap<string, string[]>;

/**
 * Maps one cluster's classes and objects to their controllers. Built from the cluster's parameter, the installs and the
 * IngressClasses.
 */
export class ControllerMap {
  readonly classes: Map<string, ClassEntry[]>;
  private readonly byInstall = new Map<Install, Controller>();
  private readonly byEntry = new Map<ClassEntry, Controller>();

  constructor(
    status: StatusConfig,
    readonly installs: Install[],
    readonly ingressClasses: IngressClass[],
    private readonly selected: SelectedNamespaces,
  ) {
    this.classes = classEntriesOf(status, installs, ingressClasses);
    for (const [key, [entry, second]] of this.classes) {
      if (!entry || second) continue;
      const { install, config: classConfig } = entry;
      if (!install) this.byEntry.set(entry, { key, classConfig });
      else if (!this.byInstall.has(install) && installsServing(key, [install], ingressClasses).length > 0)
        this.byInstall.set(install, { key, install, classConfig, profile: profileWithId(install.profile) });
    }
    for (const install of installs.filter((other) => !this.byInstall.has(other))) {
      const isOnlyInstall = installs.every(
        (other) =>
          other === install || other.profile !== install.profile || (other.scaledToZero && !install.scaledToZero),
      );
      const key = scopeOfProfile(install.profile, isOnlyInstall ? undefined : install.workload);
      this.byInstall.set(install, { key, install, profile: profileWithId(install.profile) });
    }
  }

  /** A controller for each install, plus one for each class whose install is not known. */
  get controllers(): Controller[] {
    const all = [...this.byInstall.values(), ...this.byEntry.values()];
    return [...new Map(all.map((controller) => [controller.key, controller])).values()];
  }

  /** Returns a controller's profile. If no workload is known, the IngressClass may still identify the software. */
  profileOf({ key, profile }: Controller): Profile | undefined {
    const controller = this.ingressClasses.find(({ name }) => name === key)?.controller;
    return (
      profile ?? PROFILES.find(({ ingressClassController }) => controller && ingressClassController === controller)
    );
  }

  controllerOfInstall(install: Install): Controller | undefined {
    return this.byInstall.get(install);
  }

  controllerOf(entry: ClassEntry): Controller | undefined {
    return entry.install ? this.byInstall.get(entry.install) : this.byEntry.get(entry);
  }

  /**
   * Returns the controller of the first install of `profile` for which `serves` is true, or undefined if there is none.
   * When the profile has no known install at all, returns an assumed controller, since an object depends on it.
   */
  controllerFor(profile: Profile, serves: (install: Install) => boolean = () => true): Controller | undefined {
    // Prefer a running install to an old one that was left at zero replicas.
    const known = sortBy(
      this.installs.filter((install) => install.profile === profile.id),
      [({ scaledToZero }) => Number(scaledToZero)],
    );
    if (known.length > 0) return compact(known.filter(serves).map((install) => this.byInstall.get(install)))[0];
    return assumedController(profile);
  }

  /** The scopes that hold a controller's Ingresses and Services. */
  scopesOf({ key, profile }: Controller): ControllerScope[] {
    const ofClasses = [...this.classes].filter(([, entries]) =>
      entries.some((entry) => this.controllerOf(entry)?.key === key),
    );
    return [...(profile?.serviceFinalizer ? [LBC_SCOPE] : []), ...ofClasses.map(([name]) => name)];
  }

  /** LBC's scope, and one for each class. */
  get scopes(): ControllerScope[] {
    return [LBC_SCOPE, ...this.classes.keys()];
  }

  isUnread(namespaceSelector: string | undefined): boolean {
    return Boolean(namespaceSelector && !this.selected.has(namespaceSelector));
  }

  /** True when the namespaces of an entry or an install of this scope are unread, so its objects cannot be assigned. */
  hasUnreadNamespaces(scope: ControllerScope): boolean {
    const entries = (this.classes.get(scope) ?? []).map(({ config }) => config);
    return [...entries, ...installsServing(scope, this.installs, this.ingressClasses)].some(({ namespaceSelector }) =>
      this.isUnread(namespaceSelector),
    );
  }

  /** Returns why an install or a class entry does not watch a namespace, or undefined if it does. */
  whyNotWatching(
    {
      namespaces,
      namespaceSelector,
      ignoredNamespaces,
    }: Pick<Install, 'namespaces' | 'namespaceSelector' | 'ignoredNamespaces'>,
    namespace: string,
  ): string | undefined {
    if (ignoredNamespaces?.includes(namespace)) return `ignores the namespace ${namespace}`;
    if (namespaces) return namespaces.includes(namespace) ? undefined : `watches only ${listSome(namespaces)}`;
    if (!namespaceSelector) return undefined;
    const matching = this.selected.get(namespaceSelector);
    if (matching?.includes(namespace)) return undefined;
    return `watches only the namespaces with the labels ${namespaceSelector}${matching ? '' : ', which cannot be listed'}`;
  }

  /** Returns why an install does not serve an Ingress, or undefined if it does. */
  whyNotServing(
    install: Install,
    ingress: Pick<Ingress, 'namespace' | 'className' | 'annotations'>,
  ): string | undefined {
    const why = servesClassOf(install, ingress, this.ingressClasses)
      ? this.whyNotWatching(install, ingress.namespace)
      : 'does not serve its class';
    return why && `${describeInstall(install)} ${why}`;
  }
}

/**
 * True when a controller without a known workload is the same one as `install`, whose workload is gone. A class entry
 * with a different address source belongs to the install's successor, and does not match.
 */
export const wasRunBy = (
  install: Install,
  { key, profile, classConfig }: Controller,
  { ingressClasses }: ControllerMap,
): boolean =>
  profile
    ? profile.id === install.profile
    : installsServing(key, [install], ingressClasses).length > 0 &&
      (!classConfig || publishesSame(classConfig, install));
