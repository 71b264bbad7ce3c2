import { findTools } from '../sandbox/programs.js';

export default function setup(project) {
  const tools = findTools();
  const missing = Object.keys(tools).filter((name) => !tools[name]);
  if (missing.length > 0) {
    const message = `Some scenarios need ${missing.join(', ')}. Install micromamba, mamba or conda and run this again.`;
    if (process.env.CI) throw new Error(`${message} With CI set, no test may be skipped.`);
    console.warn(`${message} They are skipped.`);
  }
  project.provide('tools', tools);
}
