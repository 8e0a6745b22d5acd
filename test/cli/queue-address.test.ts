import { inspect } from 'node:util';
import { expect, it } from 'vitest';
import { readRedisAddress } from '../../lab/queue/address.js';
import { scrutineer } from '../support/cli.js';

it.each([
  ['redis://cache', 'redis://cache', { host: 'cache', port: 6379, db: 0, tls: undefined }],
  [' REDISS://:a%2Fb@cache:1/2\n', 'rediss://:PASSWORD@cache:1/2', { password: 'a/b', tls: {} }],
  ['redis://ann:a@b:c@[::1]/', 'redis://ann:PASSWORD@[::1]', { password: 'a@b:c', host: '::1' }],
  ['redis://a%20b@cache', 'redis://a%20b@cache', { username: 'a b', password: '' }],
])('reads %j as %s', (text, template, options) => {
  expect(readRedisAddress(text)).toMatchObject({ template, options });
});

it.each([
  ':4711@cache',
  'redis:/:4711@cache',
  'http://:4711@cache',
  'redis://:4711@',
  'redis://:4711@cache:port',
  'redis://:4711%@cache',
  'redis://ann:4711/x@cache',
  'redis://ann:4711?x@cache',
  'redis://ann:4711#x@cache',
  'redis://:x@4711/1@cache',
  'redis://cache/4711x',
  'redis://cache?password=4711',
])('refuses %j, and does not repeat the password', (text) => {
  let refusal;
  try {
    readRedisAddress(text);
  } catch (error) {
    refusal = error;
  }
  expect(refusal.message).toMatch(/^--queue: /);
  expect(inspect({ ...refusal, message: refusal.message })).not.toContain('4711');
});

it.each([
  [['sweep', 'redis://:4711@cache']],
  [['sweep', 'demo', '--queu=redis://ann:4711@cache']],
  [['worker', '--queue', 'x', '--workers', 'redis://:47 11/4711@cache']],
])('repeats no password that is out of place, in %j', async (args) => {
  const { code, stderr } = await scrutineer(args);
  expect([code, stderr]).toEqual([2, expect.stringContaining(':PASSWORD@cache')]);
  expect(stderr).not.toContain('4711');
});
