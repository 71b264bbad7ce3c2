import { App } from 'aws-cdk-lib';
import { IngressWardenStack } from '../lib/cdk/stack.js';

new IngressWardenStack(new App());
