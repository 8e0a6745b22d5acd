import { checkBuild } from '../../io/build.js';
import { stampOf } from '../../io/files.js';
import { InputError } from '../../io/input-error.js';
import { hashOf, readBytes, type FileHashes } from '../../sim/scenario/files.js';

/** A trial's outcome is filed under the hashes of its files and its code, so it must have read just those. */
export class UnchangedFiles {
  /** By path: its stamp and its hash, when it was last read. */
  private readonly known = new Map<string, { stamp: string; hash: string }>();

  /** Gives what `play` does, or an InputError if the files were not as hashed from its start to its end. */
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
      // Not by hash, since an edit may have been read and then undone.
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
