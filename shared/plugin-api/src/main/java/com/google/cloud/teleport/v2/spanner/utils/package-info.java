/** The plug-in types, under the names that JARs built for Google's templates link against. */
@NullMarked
package com.google.cloud.teleport.v2.spanner.utils;

import org.jspecify.annotations.NullMarked;
