import { expect, it } from 'vitest';
import { systemCrypto } from '../../net/crypto.js';
import { badSegment, encodeProof } from '../../referee/proof.js';
import { verifyEvidence, verifyProof } from '../../embed/proof-file.js';
import { jumpAt, table } from '../support/table.js';
import { IDENTITY, nonce, pointOf, SIGNATURES, signWith } from './odd-signatures.js';

it.each(SIGNATURES)('takes %s as valid: %s', (_, valid, publicKey, signature, message) => {
  expect(systemCrypto.verify(publicKey, message, signature)).toBe(valid);
});

it('refuses a proof file whose segment is signed with an R of small order', async () => {
  const { match, participants, fly } = await table({ game: { epoch: '200 ms' } });
  const [cheater] = participants.roster;
  const evidenceWith = (r) => {
    cheater.identity.signer.sign = (bytes) => signWith(pointOf(cheater.key), r, bytes);
    return encodeProof(badSegment(fly(0, 1, jumpAt(4))[0]));
  };
  const { file } = verifyEvidence(match.charter, evidenceWith(nonce));
  expect(verifyProof(file).valid).toBe(true);
  const weak = { ...file, proof: Buffer.from(evidenceWith(IDENTITY)).toString('base64') };
  expect(verifyProof(weak)).toEqual({
    valid: false,
    reason: expect.stringMatching(/not what its author signed/),
  });
});
