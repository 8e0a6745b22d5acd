import { checkBuild } from '../../io/build.js';
import { stampOf } from '../../io/files.js';
import { InputError } from '../../io/input-error.js';
import { hashOf, readBytes, type FileHashes } from '../../sim/scenario/files.js';

/** An outcome is stored under the hashes of its files and code, so they must not change while it is played. */
export class UnchangedFiles {
  /** By path: its stamp and its hash, when it was last read. */
  private readonly known = new Map<string, { stamp: string; hash: string }>();

  /** Runs `play`. Throws an InputError if a file differs from its hash at any time during it. */
  async during<T>(files: FileHashes, play: () => Promise<T>): Promise<T> {
    checkBuild();
    const stamps = Object.entries(files).map(([path, hash]) => {
      const now = this.read(path);
      if (now.hash !== hash) throw changed(path);
      return [path, now.stamp];
    });
    // A change explains whatever else has gone wrong, so its error replaces any other.
    return play().finally(() => {
      checkBuild();
      // Compare stamps and not hashes, since an edit may have been read and then undone.
      for (const [path, stamp] of stamps) if (stampOf(path) !== stamp) throw changed(path);
    });
  }

  private read(path: string): { stamp: string; hash: string } {
    const stamp = stampOf(path);
    if (this.known.get(path)?.stamp !== stamp)
      this.known.set(path, { stamp, hash: hashOf(readBytes(path)) });
    return this.known.get(path)!;
  }
}

function changed(source: string): InputError {
  return new InputError(
    { source },
    'this file changed while runs that read it were played, so no more are pooled; give the command again',
  );
}
