/**
 * Google Cloud's services behind the jobs' interfaces. With an emulator's address set, nothing
 * looks for credentials.
 */
@NullMarked
package dev.tideway.gcp;

import org.jspecify.annotations.NullMarked;
