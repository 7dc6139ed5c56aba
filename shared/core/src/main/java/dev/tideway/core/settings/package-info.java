/** Settings and connection files, under the templates' names. */
@NullMarked
package dev.tideway.core.settings;

import org.jspecify.annotations.NullMarked;
