#!/usr/bin/env node
import { supervise } from './supervisor.js';

process.exitCode = await supervise();
