/** Where a job runs. Only the transport differs between runners. */
@NullMarked
package dev.tideway.cli.runner;

import org.jspecify.annotations.NullMarked;
