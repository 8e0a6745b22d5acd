#!/usr/bin/env node
import { supervise } from './supervisor.js';

await supervise();
