/**
 * Values in their two forms, and the exact conversions between them.
 *
 * <p>A <i>source value</i> is the Java object of its {@link dev.tideway.core.value.ValueKind}. A
 * <i>wire value</i> is Spanner's encoding: a String, a Boolean, a Double or a List.
 */
@NullMarked
package dev.tideway.core.value;

import org.jspecify.annotations.NullMarked;
