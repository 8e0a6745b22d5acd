// What each of the threads runs.
import { workerData } from 'piscina';
import { instantiate, runTask, type Compiled, type Task } from './module.js';

const assembly = instantiate(workerData as Compiled);

export default function judge(task: Task): void {
  runTask(assembly, task);
}
