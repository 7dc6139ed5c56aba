/** A stand-in for Workflows: an interpreter that refuses whatever it does not know. */
@NullMarked
package dev.tideway.localstack.workflows;

import org.jspecify.annotations.NullMarked;
